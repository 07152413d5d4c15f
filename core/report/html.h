/* A digest as one web page that needs no other file. The script in page/ draws it. */
#pragma once

#include "report/digest.h"

void html_write(const digest *all, text *out);
