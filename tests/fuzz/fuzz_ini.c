/* One INI file. Nothing that it names is opened or run. */
#include "config/ini_file.h"
#include "harness.h"

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    ini_file read = {0};
    accepted(ini_file_read(memory, as_file(memory, 0, input, size), &read, why), why);
}
