// Applies a parsed spec to shapes and dtypes, which checks it and gives the planner its problem.
#pragma once

#include "einsum/spec/spec.h"
#include "planner/labels.h"
#include "planner/problem.h"

// All that planning needs to know of a tensor.
struct layout {
    vke_dtype dtype;
    int rank;
    const int64_t *shape, *strides;
    int misalignment;     // see struct problem_tensor
    enum overlap overlap; // of an operand
};

struct request {
    const struct layout *operands; // one for each input of the spec
    // What the results are written into, one for each output. Null asks for new row-major tensors.
    const struct layout *targets;
    vke_dtype dtype;         // what a formula computes with if there is no operand
    bool takes_target_dtype; // instead of that
};

// A formula may compute in a dtype that none of its operands has, and that the device may lack.
struct widening {
    bool is_needed;
    struct span cause;
};

struct widenings {
    struct widening for_fractions; // to f64
    struct widening of_bytes;      // to i64
};

struct bound_spec {
    struct problem problem;
    struct layout *results;
    struct label_set names;  // label N has name N; then come the ellipsis's, and the brackets'
    bool has_integer_labels; // the names are then no characters
    struct vocabulary vocabulary;
    struct widenings widenings;
};

// How callers know a label: by its integer, its code point, or the byte at which its word first
// stands. Axis N of the ellipsis is -1 - N.
static inline int bound_label_number(const struct bound_spec *bound, int label)
{
    if (label >= bound->names.count)
        return bound->names.count - 1 - label;
    int name = bound->names.labels[label];
    return bound->vocabulary.text ? (int)bound->vocabulary.words[name].start : name;
}

// The outcome lives in the arena and takes over the spec's formulas.
vke_status spec_bind(struct arena *arena, struct spec *spec, const struct request *request,
                     struct bound_spec *bound);
