/* --case. A case must keep its encoding, and so its id, when it is written and read again. */
#include "harness.h"
#include "model/case.h"

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    (void)memory, (void)size;
    test_case item;
    accepted(case_parse_form(input, &item.form, why), why);
    if (!accepted(case_parse(input, &item, why), why)) return;
    text first = {0}, second = {0};
    case_write(&item, &first);
    require(case_parse(first.data, &item, why));
    case_write(&item, &second);
    require(strcmp(first.data, second.data) == 0);
    text_free(&first);
    text_free(&second);
}
