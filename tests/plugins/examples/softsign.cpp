/* The same text is a C++ plugin. */
#include "softsign.c" // NOLINT(bugprone-suspicious-include)
