#include "image.h"

#include <ctype.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SYMBOL_IS_KERNEL = 0x10 }; /* in st_other */

opvet_status image_read(const opvet_host *host, const char *path, image *read) {
    struct stat status;
    if (stat(path, &status) != 0) return host->fail(host, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode)) return host->fail(host, "%s: not a regular file", path);
    FILE *file = fopen(path, "rbe");
    read->size = (size_t)status.st_size;
    read->bytes = file ? calloc(read->size + 1, 1) : NULL;
    bool is_whole = read->bytes && fread(read->bytes, 1, read->size, file) == read->size;
    int error = errno;
    if (file) fclose(file);
    return is_whole ? OPVET_OK : host->fail(host, "%s: %s", path, strerror(error));
}

static bool is_cubin(const image *from) { return strncmp(from->bytes, ELFMAG, SELFMAG) == 0; }

const char *image_ptx(const image *from) { return is_cubin(from) ? from->ptx : from->bytes; }

void image_free(image *held) {
    free(held->ptx);
    free(held->bytes);
    word_list_free(&held->symbols);
    *held = (image){0};
}

static bool list_ptx_kernels(const char *text, word_list *kernels) {
    static const char mark[] = ".entry";
    if (!strstr(text, ".version")) return false;
    while (*text) {
        if (strncmp(text, "//", 2) == 0) {
            text += strcspn(text, "\n");
        } else if (strncmp(text, mark, strlen(mark)) == 0) {
            text += strlen(mark);
            text += strspn(text, " \t\r\n");
            word_list_add(kernels, "%.*s", (int)strcspn(text, " \t\r\n({"), text);
        } else {
            text++;
        }
    }
    return true;
}

static bool holds(const image *from, uint64_t offset, uint64_t size) {
    return offset <= from->size && size <= from->size - offset;
}

static bool copy_part(const image *from, uint64_t offset, size_t size, void *part) {
    return holds(from, offset, size) && memcpy(part, from->bytes + offset, size);
}

/* The driver is given no size, so this also makes sure that the file is whole. */
static bool list_cubin_kernels(const image *from, word_list *kernels) {
    Elf64_Ehdr header;
    if (!copy_part(from, 0, sizeof header, &header) || header.e_machine != EM_CUDA ||
        !holds(from, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section, names;
        if (!copy_part(from, header.e_shoff + i * sizeof section, sizeof section, &section))
            return false;
        if (section.sh_type != SHT_SYMTAB) continue;
        if (!copy_part(from, header.e_shoff + section.sh_link * sizeof names, sizeof names, &names))
            return false;
        for (uint64_t at = 0; at < section.sh_size; at += sizeof(Elf64_Sym)) {
            Elf64_Sym symbol;
            if (!copy_part(from, section.sh_offset + at, sizeof symbol, &symbol) ||
                !holds(from, names.sh_offset, symbol.st_name))
                return false;
            if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_other & SYMBOL_IS_KERNEL)
                word_list_add(kernels, "%s", from->bytes + names.sh_offset + symbol.st_name);
        }
    }
    return true;
}

/* Adds "ops::f<float, 4>" for the symbol of `void ops::f<float, 4>(float *)`. */
static void add_source_name(word_list *names, const char *symbol) {
    typedef char *demangler(const char *, char *, size_t *, int *);
    void *library = is_mangled(symbol) ? dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL) : NULL;
    demangler *demangle = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
    char *whole = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *name = whole ? whole : symbol;
    if (strncmp(name, "void ", strlen("void ")) == 0) name += strlen("void ");
    size_t length = strlen(name);
    for (int depth = 0; length && (depth || name[length] != '(') && whole;) {
        length--;
        depth += (name[length] == ')') - (name[length] == '(');
    }
    word_list_add(names, "%.*s", (int)length, name);
    free(whole);
}

static bool equal_but_for_blanks(const char *a, const char *b) {
    for (;; a++, b++) {
        while (isspace((unsigned char)*a)) a++;
        while (isspace((unsigned char)*b)) b++;
        if (*a != *b || !*a) return *a == *b;
    }
}

static opvet_status fail_to_select(const opvet_host *host, const char *file, const char *wanted,
                                   size_t matches, const word_list *kernels,
                                   const word_list *names) {
    char list[4096] = " none";
    for (size_t i = 0, used = 0; i < names->count && used < sizeof list; i++) {
        bool differs = strcmp(names->items[i], kernels->items[i]) != 0;
        used += (size_t)snprintf(list + used, sizeof list - used, "\n  %s%s%s", names->items[i],
                                 differs ? "  " : "", differs ? kernels->items[i] : "");
    }
    if (matches)
        return host->fail(host, "%s has %zu kernels named '%s'; call one by its mangled name:%s",
                          file, matches, wanted, list);
    return host->fail(host, "%s has no __global__ function '%s'; its kernels are:%s", file, wanted,
                      list);
}

static opvet_status select_among(const opvet_host *host, image *from, const char *file,
                                 const char *wanted, const word_list *kernels) {
    const char *found = NULL;
    for (size_t i = 0; i < kernels->count; i++)
        if (strcmp(kernels->items[i], wanted) == 0) found = kernels->items[i];
    size_t matches = found != NULL;
    word_list names = {0};
    for (size_t i = 0; !matches && i < kernels->count; i++)
        add_source_name(&names, kernels->items[i]);
    for (size_t i = 0; i < names.count; i++)
        if (equal_but_for_blanks(names.items[i], wanted)) found = kernels->items[i], matches++;
    if (matches == 1) word_list_add(&from->symbols, "%s", found);
    opvet_status status = OPVET_OK;
    if (kernels->out_of_memory || names.out_of_memory || from->symbols.out_of_memory)
        status = host->fail(host, "out of memory");
    else if (matches != 1)
        status = fail_to_select(host, file, wanted, matches, kernels, &names);
    word_list_free(&names);
    return status;
}

opvet_status image_select(const opvet_host *host, image *from, const char *file,
                          const char *wanted) {
    word_list kernels = {0};
    bool is_sound = is_cubin(from) ? list_cubin_kernels(from, &kernels)
                                   : list_ptx_kernels(from->bytes, &kernels);
    opvet_status status = is_sound ? select_among(host, from, file, wanted, &kernels)
                                   : host->fail(host, "%s is neither PTX nor a whole cubin", file);
    word_list_free(&kernels);
    return status;
}
