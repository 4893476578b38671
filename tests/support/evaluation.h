// What the files of the plain reference share.
#pragma once

#include "planner/problem.h"
#include "tests/support/reference.h"

struct evaluation {
    const struct problem *problem;
    struct arena *arena;
    element **operands;
    int64_t *coordinates; // for each label
    struct known_places *known;
};

// reference.c
element evaluate(struct evaluation *evaluation, const struct node *node);
int64_t offset_in(const struct evaluation *evaluation, const struct problem_tensor *tensor);
// Moves to element `index` of the labels.
void move_to(struct evaluation *evaluation, struct label_set labels, int64_t index);
element reference_fold(struct evaluation *evaluation, const struct node *node,
                       const element *values, int64_t count);

// reference_places.c: an operand's element, through its brackets, for a formula in this dtype.
element read_element(const struct evaluation *evaluation, int operand, vke_dtype dtype);
// A scan, a sort or a scatter. All its places are found at once, and kept until they are forgotten.
element evaluate_place(struct evaluation *evaluation, const struct node *node);
void forget_places(struct evaluation *evaluation);
