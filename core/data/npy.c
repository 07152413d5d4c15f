#include "data/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "numeric/array.h"

static const char magic[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

enum {
    HEADER_LIMIT = 1 << 20,
    BLOCK = 2048,    /* elements converted at a time */
    TILE = 1 << 17,  /* elements transposed at a time */
    LEAST_RUN = 1024 /* elements that make a system call worth its cost */
};

typedef struct reader {
    int descriptor;
    const npy_header *header;
    opvet_dtype dtype; /* to convert to */
    cause *why;
} reader;

static bool read_bytes(int descriptor, size_t offset, size_t count, void *bytes, cause *why) {
    for (size_t done = 0; done < count;) {
        ssize_t got = pread(descriptor, (char *)bytes + done, count - done, (off_t)(offset + done));
        if (got == 0) return FAIL(why, "truncated: it ends before byte %zu", offset + count);
        if (got < 0 && errno != EINTR) return FAIL(why, "%s", strerror(errno));
        if (got > 0) done += (size_t)got;
    }
    return true;
}

/* The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3,), } */

static bool take(const char **next, const char *token) {
    *next += strspn(*next, " \t\r\n");
    if (strncmp(*next, token, strlen(token)) != 0) return false;
    *next += strlen(token);
    return true;
}

static bool take_string(const char **next, char *string, size_t capacity) {
    if (!take(next, "'") && !take(next, "\"")) return false;
    const char *end = strchr(*next, (*next)[-1]);
    if (!end || (size_t)(end - *next) >= capacity) return false;
    *(char *)mempcpy(string, *next, (size_t)(end - *next)) = '\0';
    *next = end + 1;
    return true;
}

static bool fail_malformed(const char *next, cause *why) {
    return FAIL(why, "its header is malformed at '%.*s'", (int)size_min(strcspn(next, "\n"), 24),
                next);
}

static bool parse_descr(const char **next, npy_header *header, cause *why) {
    char descr[64];
    if (take(next, "[")) return FAIL(why, "structured arrays are not supported; save one field");
    if (!take_string(next, descr, sizeof descr)) return fail_malformed(*next, why);
    const char *code = descr + (descr[0] && strchr("<>|=", descr[0]));
    for (size_t i = 0; dtype_at(i); i++) {
        if (!dtype_at(i)->npy || strcmp(dtype_at(i)->npy, code) != 0) continue;
        header->dtype = dtype_at(i)->dtype;
        header->swapped = descr[0] == '>' && opvet_dtype_size(header->dtype) > 1;
        return true;
    }
    const char *kind = code[0] == 'O' ? "Python objects" : code[0] == 'c' ? "complex" : NULL;
    return FAIL(why, "dtype '%s' (%s) is not supported; save floats, integers or bools", descr,
                kind ? kind : "none of opvet's");
}

static bool parse_order(const char **next, npy_header *header, cause *why) {
    header->fortran_order = take(next, "True");
    return header->fortran_order || take(next, "False") || fail_malformed(*next, why);
}

static bool parse_shape(const char **next, npy_header *header, cause *why) {
    opvet_shape *shape = &header->shape;
    if (!take(next, "(")) return fail_malformed(*next, why);
    for (bool more = true; !take(next, ")"); more = take(next, ",")) {
        if (!more || **next < '0' || **next > '9') return fail_malformed(*next, why);
        if (shape->rank == OPVET_MAX_RANK)
            return FAIL(why, "its rank is above the limit of %d", OPVET_MAX_RANK);
        char *end;
        errno = 0;
        shape->dims[shape->rank++] = strtoll(*next, &end, 10);
        if (errno == ERANGE) return FAIL(why, "its shape overflows 64 bits");
        *next = end + (*end == 'L'); /* as Python 2 wrote it */
    }
    return true;
}

static bool parse_dictionary(const char *next, npy_header *header, cause *why) {
    static const struct {
        const char *name;
        bool (*parse)(const char **next, npy_header *header, cause *why);
    } keys[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    bool seen[COUNT_OF(keys)] = {false};
    if (!take(&next, "{")) return fail_malformed(next, why);
    for (bool more = true; !take(&next, "}"); more = take(&next, ",")) {
        char name[32];
        const char *start = next;
        if (!more || !take_string(&next, name, sizeof name) || !take(&next, ":"))
            return fail_malformed(start, why);
        size_t i = 0;
        while (i < COUNT_OF(keys) && strcmp(keys[i].name, name) != 0) i++;
        if (i == COUNT_OF(keys) || seen[i]) return fail_malformed(start, why);
        seen[i] = true;
        if (!keys[i].parse(&next, header, why)) return false;
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!seen[i]) return FAIL(why, "its header has no '%s'", keys[i].name);
    return true;
}

/* As in NumPy, the other dimensions of an empty array must not overflow either. */
static bool check_size(const npy_header *header, size_t file_size, cause *why) {
    int64_t bytes = (int64_t)opvet_dtype_size(header->dtype);
    bool is_empty = false;
    for (int32_t i = 0; i < header->shape.rank; i++) {
        int64_t length = header->shape.dims[i];
        is_empty = is_empty || length == 0;
        if (length && __builtin_mul_overflow(bytes, length, &bytes))
            return FAIL(why, "its shape overflows 64 bits");
    }
    size_t held = file_size - size_min(header->data_offset, file_size);
    if (is_empty || (size_t)bytes <= held) return true;
    return FAIL(why, "truncated: it has %zu of its %zu bytes of data", held, (size_t)bytes);
}

static bool read_header(int descriptor, npy_header *header, cause *why) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return FAIL(why, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(why, "%s, not a .npy file",
                    S_ISDIR(status.st_mode) ? "a directory" : "a pipe or a device");
    size_t file_size = (size_t)status.st_size;
    unsigned char start[12] = {0};
    if (!read_bytes(descriptor, 0, size_min(file_size, sizeof start), start, why)) return false;
    if (memcmp(start, "PK", 2) == 0)
        return FAIL(why, "a .npz archive, not a .npy file; save one array with numpy.save");
    if (memcmp(start, magic, sizeof magic) != 0)
        return FAIL(why, "not a .npy file; write it with numpy.save");
    if (file_size < sizeof start) return FAIL(why, "truncated: it ends inside its header");
    if (start[6] < 1 || start[6] > 3)
        return FAIL(why, ".npy version %d.%d is not supported", start[6], start[7]);

    size_t offset = start[6] == 1 ? 10 : 12, length = 0;
    for (size_t i = offset; i-- > 8;) length = length << 8 | start[i];
    if (offset + length > file_size) return FAIL(why, "truncated: it ends inside its header");
    if (length > HEADER_LIMIT) return FAIL(why, "its header is over %d bytes", HEADER_LIMIT);
    *header = (npy_header){.data_offset = offset + length};
    char *dictionary = memory_new(length + 1, 1);
    bool ok = read_bytes(descriptor, offset, length, dictionary, why) &&
              parse_dictionary(dictionary, header, why) && check_size(header, file_size, why);
    free(dictionary);
    return ok;
}

/* Opening a pipe must not wait for a writer. */
static int open_to_read(const char *path, cause *why) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) cause_write(why, "%s", strerror(errno));
    return descriptor;
}

bool npy_read_header(const char *path, npy_header *header, cause *why) {
    int descriptor = open_to_read(path, why);
    bool ok = descriptor >= 0 && read_header(descriptor, header, why);
    if (descriptor >= 0) close(descriptor);
    return ok || FAIL_IN(why, "%s", path);
}

/* Elements in the file's dtype and order, but in this machine's byte order. */
static bool read_stored(const reader *in, size_t first, size_t count, void *elements) {
    size_t size = opvet_dtype_size(in->header->dtype);
    if (!read_bytes(in->descriptor, in->header->data_offset + first * size, count * size, elements,
                    in->why))
        return false;
    size_t swapped_size = in->header->swapped ? size : 0;
    uint8_t *bytes = elements;
    uint16_t *halves = elements;
    uint32_t *words = elements;
    uint64_t *longs = elements;
    if (swapped_size == 2)
        for (size_t i = 0; i < count; i++) halves[i] = __builtin_bswap16(halves[i]);
    if (swapped_size == 4)
        for (size_t i = 0; i < count; i++) words[i] = __builtin_bswap32(words[i]);
    if (swapped_size == 8)
        for (size_t i = 0; i < count; i++) longs[i] = __builtin_bswap64(longs[i]);
    if (in->header->dtype == OPVET_BOOL) /* to NumPy any other byte is true */
        for (size_t i = 0; i < count; i++) bytes[i] = bytes[i] != 0;
    return true;
}

/* Rounding 64 bits to a double and then to a shorter float would round twice. Folding the bits that
 * a double can't hold into one sticky bit makes the first step exact. */
static void make_exact_in_double(opvet_dtype dtype, uint64_t *integers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t value = integers[i];
        uint64_t magnitude = dtype == OPVET_INT64 && value >> 63 ? -value : value;
        if (magnitude >> 53 && value & 0x7ff) integers[i] = (value & ~UINT64_C(0x7ff)) | 0x800;
    }
}

static bool convert(const reader *in, uint64_t *stored, size_t count, void *elements) {
    const array_functions *array = array_best();
    opvet_dtype from = in->header->dtype, to = in->dtype;
    bool from_float = opvet_dtype_is_float(from), to_float = opvet_dtype_is_float(to);
    if (!from_float && opvet_dtype_size(from) == 8 && to_float && to != OPVET_FLOAT64)
        make_exact_in_double(from, stored, count);
    double values[BLOCK];
    array->widen(from, stored, count, values);

    /* Between 64-bit integers, which a double can't tell apart, the top bit alone decides. */
    bool by_top_bit = !from_float && opvet_dtype_size(from) == 8 && opvet_dtype_size(to) == 8;
    const dtype_info *target = dtype_find(to);
    for (size_t i = 0; i < count && !to_float; i++) {
        double value = values[i];
        bool fits = value >= target->lowest && value <= target->highest && value == trunc(value);
        if (by_top_bit ? stored[i] >> 63 : !fits)
            return FAIL(in->why, "it holds %.17g, which %s can't hold", value, target->name);
    }
    if (by_top_bit && !to_float)
        memcpy(elements, stored, count * sizeof *stored);
    else
        array->narrow(to, values, count, elements);
    return true;
}

/* Elements in the file's order, converted. */
static bool read_run(const reader *in, size_t first, size_t count, char *elements) {
    if (in->dtype == in->header->dtype) return read_stored(in, first, count, elements);
    uint64_t *stored = memory_new(size_min(count, BLOCK), sizeof *stored);
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += BLOCK) {
        size_t part = size_min(count - done, BLOCK);
        ok = read_stored(in, first + done, part, stored) &&
             convert(in, stored, part, elements + done * opvet_dtype_size(in->dtype));
    }
    free(stored);
    return ok;
}

/* An array in Fortran order, seen as a matrix whose rows are its leading axes and whose columns are
 * the rest. The file holds it column by column, and numbers both with their axes reversed. */
typedef struct matrix {
    opvet_shape row_axes, column_axes; /* the fastest first, in the order that we walk them */
    size_t rows, columns;
} matrix;

/* The position of an element when the axes are laid out in the opposite order. */
static size_t reverse_position(const opvet_shape *axes, size_t position) {
    size_t reversed = 0;
    for (int32_t i = 0; i + 1 < axes->rank; i++) {
        size_t length = (size_t)axes->dims[i];
        reversed = (reversed + position % length) * (size_t)axes->dims[i + 1];
        position /= length;
    }
    return reversed + position;
}

/* The columns are long enough to read one at a time, or else they are of one axis, and so adjacent
 * in the file. Axes of length 1 are left out. */
static matrix as_matrix(const opvet_shape *shape) {
    matrix view = {.rows = 1, .columns = 1};
    for (int32_t low = 0, high = shape->rank - 1; low <= high;) {
        bool to_rows = view.columns > 1 && view.rows < LEAST_RUN;
        int64_t length = shape->dims[to_rows ? low++ : high--];
        opvet_shape *axes = to_rows ? &view.row_axes : &view.column_axes;
        if (length > 1) axes->dims[axes->rank++] = length;
        *(to_rows ? &view.rows : &view.columns) *= (size_t)length;
    }
    return view;
}

/* With a constant size each copy is one instruction. */
static inline void copy_strided(char *target, const char *source, size_t pitch, size_t count,
                                size_t size) {
    for (size_t i = 0; i < count; i++) memcpy(target + i * size, source + i * pitch, size);
}

static bool read_tile(const reader *in, const matrix *view, size_t row, size_t height,
                      size_t column, size_t width, char *tile, char *elements) {
    size_t size = opvet_dtype_size(in->dtype), pitch = height * size;
    size_t together = height == view->rows && view->column_axes.rank == 1 ? width : 1;
    for (size_t i = 0; i < width; i += together) {
        size_t first = reverse_position(&view->column_axes, column + i) * view->rows + row;
        if (!read_run(in, first, together * height, tile + i * pitch)) return false;
    }
    for (size_t i = 0; i < height; i++) {
        size_t position = reverse_position(&view->row_axes, row + i) * view->columns + column;
        char *target = elements + position * size;
        if (size == 1) copy_strided(target, tile + i, pitch, width, 1);
        if (size == 2) copy_strided(target, tile + 2 * i, pitch, width, 2);
        if (size == 4) copy_strided(target, tile + 4 * i, pitch, width, 4);
        if (size == 8) copy_strided(target, tile + 8 * i, pitch, width, 8);
    }
    return true;
}

static bool read_elements(const reader *in, char *elements) {
    matrix view = as_matrix(&in->header->shape);
    size_t count = view.rows * view.columns;
    if (count == 0) return true;
    if (!in->header->fortran_order || view.rows == 1) return read_run(in, 0, count, elements);

    /* Not a power of two, or a tile's columns would compete for one set of the cache. */
    size_t height = size_min(view.rows, size_max(2 * LEAST_RUN - 48, TILE / (view.columns + 1)));
    size_t width = size_min(view.columns, TILE / height);
    char *tile = memory_new(height * width, opvet_dtype_size(in->dtype));
    bool ok = true;
    for (size_t row = 0; ok && row < view.rows; row += height)
        for (size_t column = 0; ok && column < view.columns; column += width)
            ok = read_tile(in, &view, row, size_min(height, view.rows - row), column,
                           size_min(width, view.columns - column), tile, elements);
    free(tile);
    return ok;
}

bool npy_read(const char *path, const npy_header *header, opvet_dtype dtype, void *elements,
              cause *why) {
    reader in = {open_to_read(path, why), header, dtype, why};
    bool ok = in.descriptor >= 0 && read_elements(&in, elements);
    if (in.descriptor >= 0) close(in.descriptor);
    return ok || FAIL_IN(why, "%s", path);
}

bool npy_write(const char *path, const opvet_tensor *tensor, cause *why) {
    size_t size = opvet_dtype_size(tensor->dtype);
    text header = {0};
    text_add_format(&header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                    size == 1 ? '|' : '<', dtype_find(tensor->dtype)->npy);
    for (int32_t i = 0; i < tensor->rank; i++) {
        if (i) text_add(&header, ", ");
        text_add_integer(&header, tensor->shape[i]);
    }
    text_add(&header, tensor->rank == 1 ? ",), }" : "), }");
    while ((10 + header.length + 1) % 64) text_add(&header, " "); /* to align the data */
    text_add(&header, "\n");

    uint8_t version_and_length[] = {1, 0, (uint8_t)header.length, (uint8_t)(header.length >> 8)};
    file_part parts[] = {{magic, sizeof magic},
                         {version_and_length, sizeof version_and_length},
                         {header.data, header.length},
                         {tensor->data, opvet_size(tensor) * size}};
    bool ok = file_replace(path, parts, COUNT_OF(parts), why);
    text_free(&header);
    return ok;
}
