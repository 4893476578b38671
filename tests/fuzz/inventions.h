// Made-up devices and operands for the spec's fuzzer.
#pragma once

#include "einsum/spec/bind.h"
#include "runtime/capabilities.h"
#include "tests/fuzz/fuzz.h"

void invent_capabilities(struct choices *choices, struct capabilities *capabilities);

enum { INVENTED_EXTENTS = 16 };

// Labels take their extents from here, so that most operands fit one another.
struct extents {
    int64_t of_name[INVENTED_EXTENTS], of_ellipsis[INVENTED_EXTENTS];
};

void invent_extents(struct choices *choices, struct extents *extents);
// Sets the rank and shape, which usually fit the term. The arrays live in the arena.
void invent_shape(struct choices *choices, struct arena *arena, const struct extents *extents,
                  const struct term *term, struct layout *layout);
// Sets the strides and misalignment of a layout that has its shape. False if no tensor within
// `max_bytes` is like that.
bool invent_strides(struct choices *choices, struct arena *arena, bool may_broadcast,
                    int64_t max_bytes, struct layout *layout);
