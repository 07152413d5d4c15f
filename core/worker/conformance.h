/* Serves the requests of `opvet conform`. */
#pragma once

#include "worker/series.h"

/* For REQUEST_CONTENTS. */
void conformance_list_contents(const registry *plugins, wire *request, text *reply);

/* For REQUEST_CONFORM. */
bool conformance_serve(const registry *plugins, stage *on, series *open, wire *request, text *reply,
                       cause *why);
