// What the libFuzzer targets share. run.sh builds and runs them.
#pragma once

#include "runtime/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Aborts, which the fuzzer takes as a finding, unless `condition` holds.
#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_abort(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_abort(const char *condition, const char *file, int line);

// Checks that a failure is the input's fault, and has a message in valid UTF-8.
void fuzz_check_status(vke_status status);

// Bytes of the input, used up one at a time to make decisions.
struct choices {
    const uint8_t *next, *end;
};

// From 0 up to `bound`, and 0 once the bytes have run out.
int choose(struct choices *choices, int bound);
