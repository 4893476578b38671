// The calls that vke_tune() tunes when it is given none.
#pragma once

#include "runtime/capabilities.h"

enum { STANDARD_MAX_OPERANDS = 3, STANDARD_MAX_RANK = 3 };

struct standard_call {
    const char *spec;
    int count, ranks[STANDARD_MAX_OPERANDS];
    int64_t shapes[STANDARD_MAX_OPERANDS][STANDARD_MAX_RANK];
    bool is_real_only;
};

// The calls come most valuable first, at sizes for the device. Returns false past the last.
bool standard_call_get(int index, vke_dtype dtype, const struct capabilities *capabilities,
                       struct standard_call *call);
