#include "common/elf_image.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

typedef struct symbol_table {
    const ElfW(Sym) * symbols;
    const char *names;
    size_t count;
} symbol_table;

const struct link_map *elf_map_of(void *handle) {
    struct link_map *map = NULL;
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map : NULL;
}

/* A GNU hash table does not hold the count: it is where the last bucket's chain ends. */
static size_t count_by_gnu_hash(const uint32_t *table) {
    uint32_t bucket_count = table[0], first = table[1], last = 0;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    for (uint32_t i = 0; i < bucket_count; i++)
        if (buckets[i] > last) last = buckets[i];
    if (last < first) return first;
    while (!(buckets[bucket_count + last - first] & 1)) last++;
    return (size_t)last + 1;
}

static symbol_table table_of(const struct link_map *map) {
    symbol_table table = {0};
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        /* Some loaders relocate these addresses, and some don't. */
        ElfW(Addr) address = entry->d_un.d_ptr;
        if (address < map->l_addr) address += map->l_addr;
        const void *data = (const void *)address;
        if (entry->d_tag == DT_SYMTAB) table.symbols = data;
        if (entry->d_tag == DT_STRTAB) table.names = data;
        if (entry->d_tag == DT_HASH && data) table.count = ((const uint32_t *)data)[1];
        if (entry->d_tag == DT_GNU_HASH && data) table.count = count_by_gnu_hash(data);
    }
    return table.symbols && table.names ? table : (symbol_table){0};
}

/* Assembly often leaves its labels without a type. */
static bool may_be_code(const ElfW(Sym) * symbol) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
}

void elf_visit_functions(void *handle, void (*visit)(void *context, const char *name),
                         void *context) {
    const struct link_map *map = elf_map_of(handle);
    symbol_table table = map ? table_of(map) : (symbol_table){0};
    for (size_t i = 0; i < table.count; i++)
        if (table.symbols[i].st_shndx != SHN_UNDEF && may_be_code(&table.symbols[i]))
            visit(context, table.names + table.symbols[i].st_name);
}

static int holds_as_code(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    }
    return 0;
}

bool elf_is_function(void *address) {
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT)) return false;
    if (symbol && place.dli_saddr == address && !may_be_code(symbol)) return false;
    return dl_iterate_phdr(holds_as_code, address);
}
