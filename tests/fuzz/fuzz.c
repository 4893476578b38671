#include "tests/fuzz/fuzz.h"

#include "einsum/spec/scanner.h"

#include <stdio.h>
#include <stdlib.h>

void fuzz_abort(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: expected %s\nlast error: %s\n", file, line, condition,
                  error_message());
    abort();
}

void fuzz_check_status(vke_status status)
{
    if (status == VKE_OK)
        return;
    FUZZ_CHECK(status != VKE_ERROR_INTERNAL && status != VKE_ERROR_MEMORY);
    FUZZ_CHECK(*error_message());
    FUZZ_CHECK(scanner_check_text(error_message()) == VKE_OK);
}

int choose(struct choices *choices, int bound)
{
    return choices->next < choices->end ? *choices->next++ % bound : 0;
}
