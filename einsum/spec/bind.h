// Applies a parsed spec to shapes and dtypes, which checks it and gives the planner its problem.
#pragma once

#include "einsum/spec/scanner.h"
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
    // What the result is written into. Null asks for a new row-major tensor.
    const struct layout *target;
    vke_dtype dtype; // what the formula computes with if there is no operand
};

struct bound_spec {
    struct problem problem;
    struct layout result;
    struct label_set names; // label N has name N; the labels after those are the ellipsis's
};

// The outcome lives in the arena and takes over the spec's formula.
vke_status spec_bind(struct arena *arena, struct spec *spec, const struct request *request,
                     struct bound_spec *bound);

// What the files that do this share.
struct binder {
    struct arena *arena;
    struct spec *spec;
    const struct request *request;
    struct label_set names;
    int ellipsis_rank;
    int64_t *extents; // -1 while unknown
    struct problem *problem;
};

// bind_extents.c: fills in names, ellipsis_rank and extents.
vke_status bind_extents(struct binder *binder);
// bind_groups.c: settles the extents that follow from the inputs' groups, and checks those groups.
vke_status bind_groups(struct binder *binder);
// bind_labels.c: resolves and checks the formula's labels, once the problem has its tensors.
vke_status bind_formula_labels(struct binder *binder);
// bind_types.c: gives each node a type, and says what dtype the result has.
vke_status bind_formula_types(struct binder *binder, vke_dtype dtype, vke_dtype *result);

// bind.c: "label 'i'" or "axis 0 of the ellipsis".
struct quoted describe_label(const struct binder *binder, int label);
// How many axes a term names, apart from its ellipsis.
int term_named_rank(const struct term *term, bool *has_ellipsis);
