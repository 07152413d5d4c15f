/* The same text is a C++ plugin. */
#include "squash.c" // NOLINT(bugprone-suspicious-include)
