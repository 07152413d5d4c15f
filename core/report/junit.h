/* A digest as JUnit XML: a suite for each test, and a testcase for each of its titles. */
#pragma once

#include "report/digest.h"

void junit_write(const digest *all, text *out);
