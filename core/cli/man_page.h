/* The man page, made from the tables of commands and keys. */
#pragma once

#include "base/text.h"

/* The argument with which the build has the program print it. */
#define MAN_PAGE_COMMAND "__man"

void man_page_write(text *out);
