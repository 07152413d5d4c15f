/* Builds a user's sources with the C and C++ compilers. */
#pragma once

#include <opvet/device.h>

/* Gives the function that `program` names, in its sources or in its library. */
opvet_status c_code_build(const opvet_host *host, const opvet_program *program, void **function);
