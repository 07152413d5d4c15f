/* The workers of one command, which are started when first needed, and the test that they serve. */
#pragma once

#include "model/result.h"
#include "model/test.h"
#include "supervisor/child.h"

/* What a test's plan holds. */
typedef struct outline {
    uint64_t left_out;
    uint64_t hash;      /* in a sharded run, of the cases of all shards; 0 if there is none */
    strings unrunnable; /* variants */
    chunk *chunks;
    size_t chunk_count;
    const char *skip; /* why the device runs none of it, or NULL */
} outline;

typedef struct crew {
    arena memory;
    child_recipe recipe;
    size_t size; /* one for each job, or as many as memory holds */
    child *members;
    bool *has_opened;  /* each member, the current test */
    const test *asked; /* the current test */
    text opening;      /* the request that opens it, but for its last word */
    text request;
    text device; /* that the living workers have opened */
} crew;

void crew_init(crew *self, const run_options *options);
void crew_free(crew *self);

/* Ends every worker, so that the next request finds a fresh one. Returns as child_end does. */
int crew_dismiss(crew *self);

/* Starts a request, for the caller to add its arguments to. */
text *crew_request(crew *self, request_kind kind, const strings *plugins);

/* Sends it to the first worker and waits. The answer lasts until the next request. */
bool crew_ask(crew *self, wire *answer, cause *why);

/* Makes it the current test; it must outlive that. Surveys its plan, unless `found` is NULL. */
bool crew_open(crew *self, arena *owner, const test *asked, const strings *plugins, outline *found,
               cause *why);

/* Leaves the current test. Its workers serve the next only if it went well and had no user's code.
 */
void crew_close(crew *self, bool went_well);

/* Runs one case of the current test on the first worker, which is ended unless the case passes. A
 * case that the test does not take is a skip with no `encoded`. `dump` may be NULL. */
result crew_run_one(crew *self, arena *owner, const char *encoded, const char *dump);

/* Sends the request, which is about the current test, to the first worker and waits for it to reply
 * or die. */
bool crew_send_to_first(crew *self, const text *request, cause *why);

/* For those who drive several members at once. */

/* Starts a member if need be, and has it open the current test. */
bool crew_send_opening(crew *self, size_t seat, bool surveys, cause *why);

/* Makes a member that has replied idle, and reads whether its request failed. */
bool crew_read_reply(crew *self, size_t seat, wire *answer, cause *why);

/* Ends a member. Of a dead one, gives what came of its case: xfail, a failure or an error. */
result crew_bury(crew *self, arena *owner, size_t seat);
void crew_dismiss_one(crew *self, size_t seat);
