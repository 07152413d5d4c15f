/* A worker's answers to the requests of bench and tune, from REQUEST_SPACE on. */
#pragma once

#include "worker/series.h"

bool timing_requests_serve(series *open, request_kind kind, wire *request, text *reply, cause *why);
