// What tuning found: which kernel and tile won for which kind of step. Threads may share a table.
#pragma once

#include "shaders/kernels/kernel.h"

enum { TUNING_MAX_ENTRIES = 512, STEP_CLASS_SIZES = 6 };

// Steps of one pattern whose sizes are all within a factor of two share a winner.
struct step_class {
    uint64_t pattern;               // a digest of formula, types, and which axes are the fastest
    int8_t sizes[STEP_CLASS_SIZES]; // as binary logarithms
    int8_t unused[2];               // so that the struct has no padding to save or compare
};

struct tuning_entry {
    struct step_class steps;
    int32_t kernel, tile; // indices into the kernel table
};

// A zeroed struct is an empty table.
struct tuning {
    int count;
    struct tuning_entry entries[TUNING_MAX_ENTRIES]; // oldest first
    // If set, is told of each step that planning chooses for, with the choice and its cost.
    void (*observe)(void *context, const struct step *step, struct tuning_entry choice,
                    double cost);
    void *context;
};

// For a normalised step.
struct step_class step_class_of(const struct step *step);

// Finds the entry nearest to `steps`, if any is near.
bool tuning_find(const struct tuning *tuning, struct step_class steps, struct tuning_entry *found);
// Replaces any entry for exactly the same class. A full table forgets its oldest.
void tuning_add(struct tuning *tuning, struct tuning_entry entry);
// Copies the entries. A null `source` has none.
void tuning_copy(struct tuning *target, const struct tuning *source);
