// What tuning found: which kernel, tile and number of pieces won for which kind of step. Threads
// may share a table.
#pragma once

#include "shaders/kernels/kernel.h"

enum { TUNING_MAX_ENTRIES = 512, STEP_CLASS_SIZES = 6 };

// Steps of one pattern whose sizes all round to the same or the next power of two share a winner.
struct step_class {
    uint64_t pattern;               // a digest of formula, types, and which axes are the fastest
    int8_t sizes[STEP_CLASS_SIZES]; // as binary logarithms
    int8_t unused[2];               // so that the struct has no padding to save or compare
};

// How to run a step. No kernel means that it is taken apart.
struct choice {
    const struct kernel *kernel;
    const struct tile *tile;
    double cost; // estimated nanoseconds
    bool is_tuned;
    // The fold has 2 to this power times the pieces that the planner would give it. A factor still
    // suits a step of other sizes, where a number would not.
    int doublings;
    bool is_cut; // the step is those pieces
};

enum { TUNING_NO_KERNEL = -1, TUNING_MOST_DOUBLINGS = 3 };

struct tuning_entry {
    struct step_class steps;
    int32_t kernel, tile; // indices into the kernel table
    int32_t doublings, unused;
};

// A zeroed struct is an empty table.
struct tuning {
    int count;
    struct tuning_entry entries[TUNING_MAX_ENTRIES]; // oldest first

    // For the tuner's own tables.
    bool is_scalar_only; // plan with the kernels that results are checked against
    void (*observe)(void *context, const struct step *step, struct choice chosen);
    void *context;
};

// For a normalised step.
struct step_class step_class_of(const struct step *step);
// 0 for the same class, and INT_MAX for classes that share no winner.
int step_class_distance(const struct step_class *one, const struct step_class *other);

struct tuning_entry tuning_entry_of(struct step_class steps, struct choice choice);
// Whether an entry from outside, such as a file, stays within the kernel table and the doublings.
bool tuning_entry_is_valid(const struct tuning_entry *entry);

// Finds the choice, without a cost, of the entry nearest to a normalised step, if any is near.
// A null table has none.
bool tuning_find(const struct tuning *tuning, const struct step *step, struct choice *found);
// Replaces any entry for exactly the same class. A full table forgets its oldest.
void tuning_add(struct tuning *tuning, struct tuning_entry entry);
// Copies the entries. A null `source` has none.
void tuning_copy(struct tuning *target, const struct tuning *source);
