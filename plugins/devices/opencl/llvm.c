#include "llvm.h"

#include <dlfcn.h>

bool llvm_find(llvm *found) {
    void *pocl = dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD);
    if (!pocl) return false;
    found->find_bitcode =
        (__typeof__(found->find_bitcode))dlsym(pocl, "pocl_cache_program_bc_path");
    bool is_whole = found->find_bitcode != NULL;
#define FIND(result, name, ...)                                                                    \
    found->name = (__typeof__(found->name))dlsym(pocl, "LLVM" #name);                              \
    is_whole &= found->name != NULL;
    LLVM_FUNCTIONS(FIND)
#undef FIND
    dlclose(pocl);
    return is_whole;
}
