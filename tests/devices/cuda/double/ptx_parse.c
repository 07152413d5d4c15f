/* Turns PTX into instructions whose operands are indices. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "ptx.h"

enum { MOST_NAMES = 1 << 14 };

typedef struct name {
    const char *text;
    enum { NAME_REGISTER, NAME_ADDRESS, NAME_LABEL } kind;
    uint64_t value;
} name;

typedef struct parser {
    const char *word;
    name names[MOST_NAMES];
    size_t name_count;
    ptx_kernel outside; /* counts the shared memory that is declared outside any kernel */
    ptx_kernel *kernel;
} parser;

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_word_part(char letter) {
    return isalnum((unsigned char)letter) || (letter && strchr("_$%.-", letter));
}

/* Words one after another, each with its NUL, and then an empty one. */
static char *split(const char *text) {
    char *words = calloc(2 * strlen(text) + 2, 1), *end = words;
    while (*text) {
        size_t length = 0;
        if (starts(text, "//") || starts(text, ".loc\t") || starts(text, ".loc ") ||
            starts(text, ".file") || starts(text, ".pragma")) {
            text += strcspn(text, "\n");
        } else if (isspace((unsigned char)*text)) {
            text++;
        } else {
            while (is_word_part(text[length]) || starts(text + length, "::"))
                length += text[length] == ':' ? 2 : 1;
            length += !length;
            end = (char *)mempcpy(end, text, length) + 1;
            text += length;
        }
    }
    return words;
}

static const char *take(parser *self) {
    const char *word = self->word;
    if (*word) self->word += strlen(word) + 1;
    return word;
}

static bool accept(parser *self, const char *word) {
    return strcmp(self->word, word) == 0 && take(self);
}

static bool until(parser *self, const char *word) { return *self->word && !accept(self, word); }

/* Passes a statement that ends with a semicolon or with a block. */
static void skip_statement(parser *self) {
    for (int depth = 0; *self->word;) {
        char first = *take(self);
        depth += (first == '{') - (first == '}');
        if (!depth && (first == ';' || first == '}')) return;
    }
}

static const name *define(parser *self, name made) {
    if (self->name_count == MOST_NAMES) abort();
    self->names[self->name_count] = made;
    return &self->names[self->name_count++];
}

static const name *find(const parser *self, const char *text) {
    for (size_t i = self->name_count; i-- > 0;)
        if (strcmp(self->names[i].text, text) == 0) return &self->names[i];
    return NULL;
}

static uint64_t number_of(const char *word) {
    bool is_real = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
    return is_real ? strtoull(word + 2, NULL, 16) : strtoull(word, NULL, 0);
}

static bool read_type(const char *text, ptx_type *type) {
    bool is_bfloat = starts(text, "bf16");
    if (starts(text, "pred"))
        *type = (ptx_type){'p', 1};
    else if (is_bfloat)
        *type = (ptx_type){'B', 16, text[4] == 'x'};
    else if (*text && strchr("busf", *text) && isdigit((unsigned char)text[1]))
        *type = (ptx_type){*text, (uint8_t)strtol(text + 1, NULL, 10), starts(text, "f16x2")};
    else
        return false;
    return true;
}

static size_t place(size_t *used, size_t bytes, size_t alignment) {
    size_t start = (*used + alignment - 1) / alignment * alignment;
    *used = start + bytes;
    return start;
}

static uint64_t make_global(parser *self, size_t bytes, size_t element) {
    uint64_t address = memory_allocate(bytes, 0);
    if (!accept(self, "=")) return address;
    for (size_t at = 0; *self->word && *self->word != ';';) {
        const char *word = take(self);
        if (strchr("{,}", *word) || at == bytes) continue;
        uint64_t value = number_of(word);
        memcpy(memory_find(address + at, element), &value, element);
        at += element;
    }
    return address;
}

/* After the word for its space: `.align 4 .b8 name[128]`. Gives its size. */
static size_t read_variable(parser *self, const char *space) {
    ptx_type type = {'b', 8};
    size_t alignment = 1, count = 1;
    bool is_pointer = false;
    while (*self->word == '.') {
        const char *word = take(self);
        is_pointer = is_pointer || starts(word, ".ptr");
        if (!strstr(word, ".align"))
            read_type(word + 1, &type);
        else if (is_pointer)
            take(self);
        else
            alignment = number_of(take(self));
    }
    name made = {take(self), NAME_ADDRESS};
    while (accept(self, "[")) {
        count *= number_of(self->word);
        while (until(self, "]")) take(self);
    }
    size_t element = type.bits < 8 ? 1 : type.bits / 8, bytes = count * element;
    if (alignment < element) alignment = element;
    ptx_kernel *kernel = self->kernel;
    if (strcmp(space, ".shared") == 0 && !count)
        made = (name){made.text, NAME_REGISTER, REGISTER_DYNAMIC_SHARED};
    else if (strcmp(space, ".shared") == 0)
        made.value = place(&kernel->shared_bytes, bytes, alignment);
    else if (strcmp(space, ".local") == 0)
        made.value = place(&kernel->local_bytes, bytes, alignment);
    else if (strcmp(space, ".param") == 0)
        made.value = place(&kernel->parameter_bytes, bytes, alignment);
    else
        made.value = make_global(self, bytes, element);
    define(self, made);
    return bytes;
}

static int add_constant(ptx_kernel *kernel, uint64_t value) {
    size_t count = (size_t)kernel->constant_count + 1;
    kernel->constants = reallocarray(kernel->constants, count, sizeof(lanes));
    for (int lane = 0; lane < WARP; lane++) kernel->constants[count - 1][lane] = value;
    return ~kernel->constant_count++;
}

/* Registers need no declaration: any new name is one. */
static int read_operand(parser *self) {
    const char *word = take(self);
    if (isdigit((unsigned char)*word) || *word == '-')
        return add_constant(self->kernel, number_of(word));
    const name *known = find(self, word);
    if (!known)
        known = define(self, (name){word, NAME_REGISTER, (uint64_t)self->kernel->register_count++});
    return known->kind == NAME_ADDRESS ? add_constant(self->kernel, known->value)
                                       : (int)known->value;
}

#define TEXT(word) #word,

static int index_among(const char *const *words, const char *text, size_t length) {
    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == length && strncmp(words[i], text, length) == 0) return i;
    return -1;
}

/* An unknown part must not be passed over, or the instruction would silently do something else. */
static void read_name(instruction *step) {
    static const char *const opcodes[] = {"", PTX_OPCODES(TEXT) NULL};
    static const char *const modifiers[] = {PTX_MODIFIERS(TEXT) NULL};
    static const char *const harmless[] = {"rn",   "lo",   "v2",   "v4",      "v8",      "nc",
                                           "ca",   "cg",   "cs",   "uni",     "gl",      "sc",
                                           "sync", "wrap", "cta",  "aligned", "relaxed", "volatile",
                                           "gpu",  "sys",  "full", "approx",  "noftz",   NULL};
    const char *part = step->name;
    size_t length = strcspn(part, ".");
    int code = index_among(opcodes, part, length), found;
    while (part[length]) {
        part += length + 1;
        length = strcspn(part, ".");
        if (read_type(part, step->type.kind ? &step->source_type : &step->type)) continue;
        if ((found = index_among(modifiers, part, length)) >= 0)
            step->modifiers |= (uint64_t)1 << found;
        else if ((code == OP_atom || code == OP_red) &&
                 (found = index_among(opcodes, part, length)) > 0)
            step->inner = (opcode)found;
        else if (index_among(harmless, part, length) < 0)
            code = OP_unknown;
    }
    step->code = code < 0 ? OP_unknown : (opcode)code;
}

static void read_operands(parser *self, instruction *step) {
    while (until(self, ";")) {
        if (accept(self, ",") || accept(self, "[") || accept(self, "]")) continue;
        if (accept(self, "+"))
            step->offset = (int64_t)number_of(take(self));
        else if (accept(self, "|"))
            step->second_result = read_operand(self);
        else if (accept(self, "{"))
            step->vector_start = step->operand_count;
        else if (accept(self, "}"))
            step->vector_count = step->operand_count - step->vector_start;
        else if (step->code == OP_bra)
            step->label = take(self);
        else if (step->operand_count == MOST_OPERANDS || accept(self, "!"))
            step->code = OP_unknown, take(self);
        else
            step->operands[step->operand_count++] = read_operand(self);
    }
}

static void add_instruction(ptx_kernel *kernel, instruction step) {
    kernel->code = reallocarray(kernel->code, kernel->code_count + 1, sizeof step);
    kernel->code[kernel->code_count++] = step;
}

static void read_statement(parser *self) {
    instruction step = {0};
    if (accept(self, "@")) {
        step.guard_negated = accept(self, "!");
        step.guard = read_operand(self);
    }
    step.name = take(self);
    if (accept(self, ":")) {
        define(self, (name){step.name, NAME_LABEL, self->kernel->code_count});
    } else if (starts(step.name, ".shared") || starts(step.name, ".local")) {
        read_variable(self, step.name);
        accept(self, ";");
    } else if (*step.name == '.') {
        skip_statement(self);
    } else {
        read_name(&step);
        read_operands(self, &step);
        add_instruction(self->kernel, step);
    }
}

static void read_heading(parser *self, ptx_kernel *kernel) {
    while (until(self, "{")) {
        const char *word = take(self);
        if (strcmp(word, ".param") == 0 && kernel->parameter_count < MOST_PARAMETERS) {
            size_t size = read_variable(self, word), at = kernel->parameter_count++;
            kernel->parameters[at].size = size;
            kernel->parameters[at].offset = kernel->parameter_bytes - size;
        } else if (strcmp(word, ".maxntid") == 0) {
            kernel->most_threads = 1;
            do kernel->most_threads *= (int)number_of(take(self));
            while (accept(self, ","));
        }
    }
}

static ptx_kernel *read_kernel(parser *self, ptx_kernel *next) {
    size_t outer_names = self->name_count;
    ptx_kernel *kernel = self->kernel = malloc(sizeof *kernel);
    *kernel =
        (ptx_kernel){take(self), .shared_bytes = self->outside.shared_bytes, .most_threads = 1024,
                     .register_count = FIRST_FREE_REGISTER, .next = next};
    read_heading(self, kernel);
    for (int depth = 1; depth && *self->word;) {
        if (accept(self, "{"))
            depth++;
        else if (accept(self, "}"))
            depth--;
        else
            read_statement(self);
    }
    add_instruction(kernel, (instruction){OP_exit});
    for (instruction *step = kernel->code; step < kernel->code + kernel->code_count; step++) {
        const name *label = step->label ? find(self, step->label) : NULL;
        if (label) step->target = label->value;
        if (step->label && !label) step->code = OP_unknown;
    }
    kernel->most_dynamic_shared = (48 << 10) - (int)kernel->shared_bytes;
    self->name_count = outer_names;
    self->kernel = &self->outside;
    return kernel;
}

ptx_module *ptx_parse(const char *text) {
    static const char *const special[] = {"_",         "%tid.x",   "%tid.y",    "%tid.z",
                                          "%ntid.x",   "%ntid.y",  "%ntid.z",   "%ctaid.x",
                                          "%ctaid.y",  "%ctaid.z", "%nctaid.x", "%nctaid.y",
                                          "%nctaid.z", "%laneid",  "%clock"};
    if (!strstr(text, ".version")) return NULL;
    ptx_module *module = calloc(1, sizeof *module);
    parser *self = calloc(1, sizeof *self);
    self->word = module->words = split(text);
    self->kernel = &self->outside;
    for (size_t i = 0; i < sizeof special / sizeof *special; i++)
        define(self, (name){special[i], NAME_REGISTER, i});
    define(self, (name){"WARP_SZ", NAME_ADDRESS, WARP});
    while (*self->word) {
        const char *word = take(self);
        if (strcmp(word, ".entry") == 0)
            module->kernels = read_kernel(self, module->kernels);
        else if (strcmp(word, ".func") == 0 || strcmp(word, ".section") == 0)
            skip_statement(self);
        else if (starts(word, ".global") || starts(word, ".const") || starts(word, ".shared"))
            read_variable(self, word);
    }
    free(self);
    return module;
}

void ptx_free(ptx_module *module) {
    for (ptx_kernel *kernel = module->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free(kernel->code);
        free(kernel->constants);
        free(kernel);
    }
    free(module->words);
    free(module);
}
