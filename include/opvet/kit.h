/* The kit: all that an operator plugin needs, in headers, for C and C++. It is no part of the ABI:
 * a plugin carries the copy that it was compiled with. */
#ifndef OPVET_KIT_H
#define OPVET_KIT_H

#include "kit/elementwise.h"
#include "kit/math.h"
#include "kit/pairs.h"
#include "kit/sum.h"
#include "plugin.h"

#endif
