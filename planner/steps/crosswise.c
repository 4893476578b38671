// Turns an input of a fold that lies across the others, so that all are read in runs.
#include "planner/steps/split.h"
#include "runtime/numbers.h"

// The tensors of a body that no contraction takes well, which lie across the largest one's fastest
// axis. Moments of pairs go by the result's, as they do best down columns.
struct crossing {
    unsigned tensors; // bits
    int largest, along;
};

// The axis along which the tensor's elements are neighbours, or the count of axes.
static int unit_axis(const struct step *step, int tensor)
{
    int axis = 0;
    while (axis < step->axis_count && step->axes[axis].strides[tensor] != 1)
        axis++;
    return axis;
}

static struct crossing find_crossing(const struct step *step)
{
    enum { LEAST_EXTENT = 16, LEAST_TENSORS = 3 };
    struct crossing crossing = {0};
    unsigned body = formula_tensors(&step->body);
    bool has_many = __builtin_popcount(body) >= LEAST_TENSORS;
    if (step->kind != STEP_FOLD || !(has_many || starts_moments(&step->body)))
        return crossing;
    crossing.largest = has_many ? step_largest_tensor(step, body) : 0;
    crossing.along = unit_axis(step, crossing.largest);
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

// How many lines along the depth the `few` have for each of the largest's.
static int64_t count_lines(const struct step *step, int few, int largest)
{
    int64_t lines = 1;
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (!axis->is_folded && axis->strides[few] != 0 && axis->strides[largest] == 0)
            lines = saturating_product(lines, axis->extent);
    return lines;
}

bool split_few_vectors(const struct step *step, struct step_parts *parts)
{
    enum { LEAST_DEPTH = 16, MOST_LINES = 8, LEAST_ELEMENTS = 1 << 20 }; // of the matrix
    enum { WIDEST_BYTES = 4 }; // as a tile of wider dot products has too few totals for its loads
    unsigned body = formula_tensors(&step->body);
    if (step->kind != STEP_FOLD || __builtin_popcount(body) != 2)
        return false;
    struct crossing crossing = {.largest = step_largest_tensor(step, body)};
    crossing.along = unit_axis(step, crossing.largest);
    int few = __builtin_ctz(body & ~(1U << crossing.largest));
    const struct type_facts *facts = &type_facts[step->tensors[few].type];
    int loaded_bytes = type_facts[facts->loaded].bytes;
    if (crossing.along == step->axis_count || !tensor_is_strided(&step->tensors[few]) ||
        loaded_bytes > WIDEST_BYTES || step_tensor_size(step, crossing.largest) < LEAST_ELEMENTS)
        return false;
    const struct step_axis *depth = &step->axes[crossing.along];
    bool is_ready = depth->strides[few] == 1 && facts->bytes == loaded_bytes;
    if (!depth->is_folded || depth->extent < LEAST_DEPTH || depth->strides[few] == 0 || is_ready ||
        count_lines(step, few, crossing.largest) > MOST_LINES || !is_much_used(step, crossing, few))
        return false;
    split_turned(step, few, crossing.along, parts);
    return true;
}
