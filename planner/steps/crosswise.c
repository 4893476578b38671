// Turns an input of a fold that lies across the others, so that all are read in runs.
#include "planner/steps/split.h"
#include "runtime/numbers.h"

// The tensors of a body that no contraction takes well, which lie across the largest one's fastest
// axis. Moments of pairs go by the result's, as they do best down columns.
struct crossing {
    unsigned tensors; // bits
    int largest, along;
};

static struct crossing find_crossing(const struct step *step)
{
    enum { LEAST_EXTENT = 16, LEAST_TENSORS = 3 };
    struct crossing crossing = {0};
    unsigned body = formula_tensors(&step->body);
    bool has_many = __builtin_popcount(body) >= LEAST_TENSORS;
    if (step->kind != STEP_FOLD || !(has_many || starts_moments(&step->body)))
        return crossing;
    crossing.largest = has_many ? step_largest_tensor(step, body) : 0;
    while (crossing.along < step->axis_count &&
           step->axes[crossing.along].strides[crossing.largest] != 1)
        crossing.along++;
    const struct step_axis *along = &step->axes[crossing.along];
    if (crossing.along == step->axis_count || along->extent < LEAST_EXTENT)
        return crossing;
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if (body >> tensor & 1 && tensor_is_strided(&step->tensors[tensor]) &&
            magnitude(along->strides[tensor]) > 1)
            crossing.tensors |= 1U << tensor;
    return crossing;
}

// The copy of a window is larger than what it reads.
static bool is_much_used(const struct step *step, struct crossing crossing, int tensor)
{
    enum { LEAST_USES = 16 };
    int64_t elements = saturating_product(step_size(step, false), step_size(step, true));
    return step_tensor_size(step, tensor) <=
           larger(step_tensor_size(step, crossing.largest) / LEAST_USES,
                  smaller(step_tensor_footprint(step, tensor), elements / LEAST_USES));
}

// Whether it alone lies across, in more lines than stay at hand, and a copy takes at most twice its
// memory.
static bool is_odd_one(const struct step *step, struct crossing crossing, int tensor)
{
    enum { LEAST_LINES = 128, MOST_ELEMENTS = 1 << 24 };
    const struct type_facts *facts = &type_facts[step->tensors[tensor].type];
    return crossing.tensors == 1U << tensor && crossing.largest > 0 &&
           step->axes[crossing.along].extent >= LEAST_LINES &&
           type_facts[facts->loaded].bytes <= 2 * facts->bytes &&
           step_tensor_size(step, tensor) <=
               smaller(step_tensor_footprint(step, tensor), MOST_ELEMENTS);
}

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
    struct crossing crossing = find_crossing(step);
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        if (crossing.tensors >> tensor & 1 &&
            (may_be_large ? is_odd_one : is_much_used)(step, crossing, tensor)) {
            split_turned(step, tensor, crossing.along, parts);
            return true;
        }
    }
    return false;
}
