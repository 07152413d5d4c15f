/* Sources that hold host code: nvcc builds them as a shared library, through the host's cache. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"

/* Appended to the first source, where even a static function or a template can be named. A
 * mangled name is declared under another. */
#define EPILOGUE_START "#line 1 \"the test's call\"\n"
#define ADDRESS_OF(name) "extern \"C\" void *opvet_address() { return (void *)&" name "; }\n"
#define KERNEL_FINDER                                                                              \
    "extern \"C\" const char *opvet_kernel(cudaFunction_t *kernel) {\n"                            \
    "    cudaError_t error = cudaGetFuncBySymbol(kernel, opvet_address());\n"                      \
    "    return error == cudaSuccess ? NULL : cudaGetErrorString(error);\n"                        \
    "}\n"

typedef void *address_finder(void);
typedef const char *kernel_finder(CUfunction *kernel);

typedef struct request {
    cuda_device *cuda;
    const char *epilogue;
} request;

/* nvcc takes a bare comma in a value as the start of another. */
static void add_define(word_list *flags, const char *define) {
    char *escaped = calloc(2 * strlen(define) + 1, 1), *end = escaped;
    for (; end && *define; define++) {
        if (*define == ',') *end++ = '\\';
        *end++ = *define;
    }
    if (escaped) word_list_add(flags, "-D%s", escaped);
    flags->out_of_memory |= !escaped;
    free(escaped);
}

/* The variables that add to nvcc's command are spelled out, so that the cache knows them. */
static void list_command(const toolkit *tools, word_list *command) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                                            "NVCC_CCBIN"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);
        if (value && !command->count) word_list_add(command, "env");
        if (value) word_list_add(command, "%s=%s", variables[i], value);
    }
    word_list_add(command, "%s", tools->nvcc);
}

static void list_flags(const toolkit *tools, const opvet_program *program, size_t device_sources,
                       word_list *flags) {
    word_list_add_split(flags, "-O2 -lineinfo -Xcompiler -fPIC -cudart shared -no-compress");
    if (!toolkit_flags_name_arch(program->cflags)) word_list_add(flags, "-arch=%s", tools->arch);
    if (device_sources > 1) word_list_add(flags, "-rdc=true");
    for (const char *const *define = program->defines; define && *define; define++)
        add_define(flags, *define);
    word_list_add_all(flags, "", program->cflags);
}

static void list_link_flags(const toolkit *tools, const opvet_program *program,
                            const char *library_path, word_list *flags) {
    word_list_add_split(flags, "-shared -Xlinker -Bsymbolic -Xlinker --no-as-needed");
    /* nvcc refuses a file with a version in its name. */
    if (library_path)
        word_list_add_all(flags, "", (const char *[]){"-Xlinker", library_path, NULL});
    host_code_add_link_flags(flags, program->ldflags);
    word_list_add_split(flags, "-Xlinker --enable-new-dtags -Xlinker -rpath -Xlinker");
    word_list_add(flags, "%s/lib64:%s/lib", tools->root, tools->root);
}

static opvet_status compile(void *context, const opvet_program *program, const char *library_path,
                            const char **product) {
    const request *asked = context;
    const opvet_host *host = asked->cuda->host;
    toolkit *tools = &asked->cuda->tools;
    toolkit_find(tools);
    if (!tools->nvcc[0])
        return host->fail(host, "can't compile %s without nvcc; %s", program->sources[0],
                          TOOLKIT_ADVICE);
    size_t count = 0, device_sources = 0;
    for (; program->sources[count]; count++)
        device_sources += has_suffix(program->sources[count], ".cu");
    word_list command = {0}, flags = {0}, link_flags = {0};
    list_command(tools, &command);
    list_flags(tools, program, device_sources, &flags);
    list_link_flags(tools, program, library_path, &link_flags);
    opvet_compilation *units = calloc(count + 1, sizeof *units);
    for (size_t i = 0; units && i < count; i++)
        units[i] = (opvet_compilation){word_list_items(&command), word_list_items(&flags),
                                       program->sources[i], i == 0 ? asked->epilogue : NULL};
    opvet_status status =
        units && !command.out_of_memory && !flags.out_of_memory && !link_flags.out_of_memory
            ? host->compile(host, units, count, word_list_items(&link_flags), product)
            : host->fail(host, "out of memory");
    free(units);
    word_list_free(&command);
    word_list_free(&flags);
    word_list_free(&link_flags);
    return status;
}

/* Builds and loads the program with an epilogue that ends in `more`, and gives its `symbol`. */
static opvet_status build_finder(cuda_device *cuda, const opvet_program *program, const char *more,
                                 const char *symbol, void **finder) {
    const opvet_host *host = cuda->host;
    char *epilogue;
    int length =
        is_mangled(program->symbol)
            ? asprintf(&epilogue,
                       EPILOGUE_START
                       "void opvet_named() asm(\"%s\"); " ADDRESS_OF("opvet_named") "%s",
                       program->symbol, more)
            : asprintf(&epilogue, EPILOGUE_START ADDRESS_OF("%s") "%s", program->symbol, more);
    if (length < 0) return host->fail(host, "out of memory");
    host_code loaded;
    opvet_status status =
        host_code_load(host, program, compile, &(request){cuda, epilogue}, &loaded);
    free(epilogue);
    if (status != OPVET_OK) return status;
    *finder = dlsym(loaded.built, symbol);
    return *finder ? OPVET_OK
                   : host->fail(host, "%s was built to export nothing; look at `cflags`",
                                program->sources[0]);
}

static const char *find_text(const image *within, const char *from, const char *text) {
    return memmem(from, (size_t)(within->bytes + within->size - from), text, strlen(text));
}

/* A cubin has a copy too, for debuggers, but with a NUL after each line. */
static const char *find_ptx(const image *library) {
    static const char *const setters[] = {"cudaMemcpyToSymbol", "cudaGetSymbolAddress", ".managed"};
    for (size_t i = 0; i < sizeof setters / sizeof *setters; i++)
        if (find_text(library, library->bytes, setters[i])) return NULL;
    const char *ptx = find_text(library, library->bytes, ".version ");
    while (ptx && !strstr(ptx, ".target")) ptx = find_text(library, ptx + 1, ".version ");
    return ptx;
}

/* The library holds its PTX as plain text. A second edition would have variables of its own, so
 * there must be none that host code sets. */
static opvet_status keep_ptx(cuda_device *cuda, void *finder, cuda_function *made) {
    const cuda_driver *driver = &cuda->driver;
    const char *symbol;
    Dl_info library;
    if (!driver->cuFuncGetName || !dladdr(finder, &library)) return OPVET_OK;
    image file = {0};
    bool ok = DRIVER_CALL(driver, cuFuncGetName, &symbol, made->kernel) &&
              image_read(cuda->host, library.dli_fname, &file) == OPVET_OK;
    if (ok) function_keep_ptx(made, find_ptx(&file), symbol);
    image_free(&file);
    return status_of(ok);
}

opvet_status nvcc_build_kernel(cuda_device *cuda, const opvet_program *program,
                               cuda_function *made) {
    void *finder = NULL;
    if (build_finder(cuda, program, KERNEL_FINDER, "opvet_kernel", &finder) != OPVET_OK || !finder)
        return OPVET_FAILED;
    if (!cuda->context) return OPVET_OK;
    CUfunction kernel = NULL;
    const char *error = ((kernel_finder *)finder)(&kernel);
    if (!error)
        return status_of(function_adopt(cuda, made, kernel) == OPVET_OK &&
                         keep_ptx(cuda, finder, made) == OPVET_OK);
    return cuda->host->fail(cuda->host,
                            "can't load '%s' from %s as a __global__ function: %s; a host function "
                            "needs `launcher = host`",
                            program->symbol, program->sources[0], error);
}

opvet_status nvcc_build_launcher(cuda_device *cuda, const opvet_program *program, void **launcher) {
    if (program->sources && program->sources[0] && strchr(program->symbol, '<')) {
        void *finder = NULL;
        if (build_finder(cuda, program, "", "opvet_address", &finder) != OPVET_OK || !finder)
            return OPVET_FAILED;
        *launcher = ((address_finder *)finder)();
        return OPVET_OK;
    }
    host_code loaded;
    if (host_code_load(cuda->host, program, compile, &(request){cuda}, &loaded) != OPVET_OK)
        return OPVET_FAILED;
    return host_code_find(cuda->host, program, loaded, launcher);
}

opvet_status nvcc_check_ptx(cuda_device *cuda, const char *path, const char *text) {
    toolkit_find(&cuda->tools);
    char target[32], arch[64];
    const char *line = strstr(text, "\n.target"), *product;
    if (!cuda->tools.nvcc[0] || !line || sscanf(line, " .target %31[a-z0-9_]", target) != 1)
        return OPVET_OK;
    snprintf(arch, sizeof arch, "-arch=%s", target);
    /* nvcc assembles PTX only with -dc, and then links nothing, so the product is not used. */
    opvet_compilation unit = {(const char *[]){cuda->tools.nvcc, NULL},
                              (const char *[]){arch, "-rdc=true", "-Xcompiler", "-fPIC", NULL},
                              path};
    return cuda->host->compile(cuda->host, &unit, 1, (const char *[]){"-lib", NULL}, &product);
}
