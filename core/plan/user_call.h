/* Binds the keys that describe a user's kernel, and those that hold expressions. */
#pragma once

#include "plan/subject.h"

/* The last step of subject_bind. */
bool user_call_bind(arena *owner, subject *bound, cause *why);
