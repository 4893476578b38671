// Turning a step into smaller ones, which run one after another and together do its work.
#pragma once

#include "runtime/numbers.h"
#include "shaders/step.h"

enum { MAX_PARTS = 4, MAX_TEMPORARIES = 3 };

// The most that may wait in scratch memory between the parts of one step: enough to fill any
// device.
#define MAX_PARTIAL_BYTES (64 * MIB)

// A step with room for what it points to. It is large, and cannot be copied by assignment.
struct part {
    struct step step;
    // It is done this many more times, each time with its tensors moved on by so many elements.
    int64_t repeats, shifts[STEP_MAX_TENSORS];
    int node_count;
    int pass_slots[STEP_MAX_TENSORS]; // where its passes have each tensor of the whole, or 0
    struct node nodes[STEP_MAX_NODES];
    struct step_axis axes[STEP_MAX_AXES];
};

// Scratch memory that some steps pass values in.
struct temporary {
    enum value_type type;
    int64_t elements;
};

struct step_parts {
    int count, temporary_count;
    struct temporary temporaries[MAX_TEMPORARIES];
    struct part each[MAX_PARTS];
};

struct step *part_copy(struct part *part, const struct step *step);
// Starts a step over the same axes that has no regions or tensors yet, but for a result to be set.
struct step *part_start(struct part *part, const struct step *whole, enum step_kind kind);
// Makes a tensor of the whole, with its strides, tensor number `slot` of the part.
void part_take_tensor(struct part *part, int slot, const struct step *whole, int tensor);
// Copies a formula into a region, and takes the tensors of the whole that it reads.
void part_take_formula(struct part *part, enum region region, const struct step *whole,
                       const struct formula *formula);
// The same for the whole's inner folds, from number `first` on. They come before any other region.
void part_take_inner(struct part *part, const struct step *whole, int first);
// Starts a step that only folds as the whole does. Its result, which is to be set, is the total.
struct step *part_start_unfinished(struct part *part, const struct step *whole);
// Copies a formula into a region as it is.
struct formula *part_add_region(struct part *part, enum region region, struct formula formula);
// Makes a region one node that reads `tensor`, as the next input, whose strides are still to be
// set.
void part_read(struct part *part, enum region region, struct step_tensor tensor);

// Makes a tensor one more input that no formula reads, and gives its slot.
int part_add_tensor(struct part *part, struct step_tensor tensor);
// Has the finish, which is the part's last region, start with a function of its total and a tensor,
// as the next input, whose strides are still to be set. Gives its slot.
int part_apply_to_total(struct part *part, enum function_id function, struct step_tensor tensor);
// The same with the function by which the fold combines.
int part_join_total(struct part *part, struct step_tensor tensor);
enum { JOINING_NODES = 2 }; // which those add
// Has such a finish take a total of another type, of which the function gives the one that it had.
void part_convert_total(struct part *part, enum value_type type, enum function_id function);

struct step_tensor parts_add_temporary(struct step_parts *parts, enum value_type type,
                                       int64_t elements);

static inline struct part *parts_next(struct step_parts *parts)
{
    return &parts->each[parts->count++];
}
