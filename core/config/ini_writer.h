/* Writes tests as an INI file that needs no other file of settings, no flag and no directory. */
#pragma once

#include "config/suite.h"

/* Starts as {0}. */
typedef struct ini_writer {
    arena memory;
    strings tests, devices, plugins; /* that it has */
    text sections;
} ini_writer;

/* Adds a test of one operator, device and dtype, without the keys that steer a search. Fails if a
 * value would not read back as it is. */
bool ini_writer_add(ini_writer *self, const suite *from, const char *name, const test *merged,
                    const strings *plugins, cause *why);

bool ini_writer_save(const ini_writer *self, const char *path, cause *why);
void ini_writer_free(ini_writer *self);
