// Turns an input of a fold that lies across the others, so that all are read in runs.
#include "planner/steps/split.h"
#include "runtime/numbers.h"

// The most elements that a turned copy of a tensor may have, for each to be used many times over.
// That of a window is larger than what it reads.
static int64_t room_for_reused(const struct step *step, int tensor, int largest)
{
    enum { LEAST_USES = 16 };
    int64_t elements = saturating_product(step_size(step, false), step_size(step, true));
    return larger(step_tensor_size(step, largest) / LEAST_USES,
                  smaller(step_tensor_footprint(step, tensor), elements / LEAST_USES));
}

// The same for one that may be used once, within twice its memory.
static int64_t room_for_large(const struct step *step, int tensor, int largest)
{
    enum { MOST_ELEMENTS = 1 << 24 };
    const struct type_facts *facts = &type_facts[step->tensors[tensor].type];
    return largest > 0 && type_facts[facts->loaded].bytes <= 2 * facts->bytes
               ? smaller(step_tensor_footprint(step, tensor), MOST_ELEMENTS)
               : 0;
}

// A tensor of a body that no contraction takes well, which lies across the largest one's fastest
// axis and has room for a copy, or 0. Sets `*along` to that axis. Moments of pairs go by the
// result's, as they do best down columns.
static int find_crosswise(const struct step *step,
                          int64_t (*room)(const struct step *, int tensor, int largest), int *along)
{
    enum { LEAST_EXTENT = 16, LEAST_TENSORS = 3 };
    unsigned body = formula_tensors(&step->body);
    bool has_many = __builtin_popcount(body) >= LEAST_TENSORS;
    if (step->kind != STEP_FOLD || !(has_many || starts_moments(&step->body)))
        return 0;
    int largest = has_many ? step_largest_tensor(step, body) : 0;
    *along = 0;
    while (*along < step->axis_count && step->axes[*along].strides[largest] != 1)
        ++*along;
    if (*along == step->axis_count || step->axes[*along].extent < LEAST_EXTENT)
        return 0;
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if (body >> tensor & 1 && tensor_is_strided(&step->tensors[tensor]) &&
            magnitude(step->axes[*along].strides[tensor]) > 1 &&
            step_tensor_size(step, tensor) <= room(step, tensor, largest))
            return tensor;
    return 0;
}

// A copy of it that runs along that axis too, and the fold, which then reads whole runs.
static void split_turned(const struct step *step, int tensor, int along, struct step_parts *parts)
{
    int64_t strides[STEP_MAX_AXES], size = 1;
    for (int turn = 0; turn < step->axis_count; turn++) {
        int index = (along + turn) % step->axis_count;
        strides[index] = step->axes[index].strides[tensor] != 0 ? size : 0;
        size *= strides[index] != 0 ? step->axes[index].extent : 1;
    }
    split_copied_input(step, tensor, strides, size, parts);
}

bool split_crosswise(const struct step *step, bool may_be_large, struct step_parts *parts)
{
    int along = 0,
        tensor = find_crosswise(step, may_be_large ? room_for_large : room_for_reused, &along);
    if (tensor > 0)
        split_turned(step, tensor, along, parts);
    return tensor > 0;
}
