#include "planner/steps/split.h"
#include "shaders/kernels/nested.h"

enum {
    LEAST_ROWS = 128,    // that read each element, beside which one more pass does not count
    LEAST_F16_ROWS = 32, // as a lone f16 takes several instructions to convert and broadcast
    LEAST_OVERLAP = 4,   // how many windows have each element
};

static bool is_read_by_many_rows(const struct step *step, int tensor)
{
    const struct type_facts *facts = &type_facts[step->tensors[tensor].type];
    int64_t rows = 1;
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (!axis->is_folded && axis->strides[tensor] == 0 && !nested_axis_is_width(step, axis))
            rows = saturating_product(rows, axis->extent);
    return !(nested_fixed_tensors(step) >> tensor & 1) &&
           rows >= (step->tensors[tensor].type == TYPE_F16 ? LEAST_F16_ROWS : LEAST_ROWS) &&
           tensor_is_strided(&step->tensors[tensor]) &&
           facts->bytes < type_facts[facts->loaded].bytes;
}

// The order in which a row reads the axes, from 0 for the fastest.
static int pace_of(const struct step *step, int index)
{
    if (index >= step->axis_count || nested_axis_is_width(step, &step->axes[index]))
        return 0;
    return step->axes[index].is_folded ? 1 : 2;
}

static bool widen_in_order(const struct step *whole, int tensor, int64_t bytes,
                           struct step_parts *parts)
{
    enum value_type type = type_facts[whole->tensors[tensor].type].loaded;
    struct step *map = part_start(&parts->each[0], whole, STEP_MAP),
                *step = part_copy(&parts->each[1], whole);
    part_read(&parts->each[0], REGION_FINISH, whole->tensors[tensor]);
    int64_t size = 1;
    map->axis_count = 0;
    for (int pace = 0; pace <= 2; pace++) {
        for (int index = 0; index < step->axis_count + step->inner_count; index++) {
            struct step_axis *axis = index < step->axis_count
                                         ? &step->axes[index]
                                         : &step->depths[index - step->axis_count];
            if (axis->strides[tensor] == 0 || pace_of(whole, index) != pace)
                continue;
            map->axes[map->axis_count++] =
                (struct step_axis){axis->extent, {size, axis->strides[tensor]}};
            axis->strides[tensor] = size;
            size = saturating_product(size, axis->extent);
        }
    }
    if (size > bytes / type_facts[type].bytes)
        return false;
    map->tensors[0] = step->tensors[tensor] = parts_add_temporary(parts, type, size);
    parts->count = 2;
    return true;
}

bool split_widened_nested(const struct step *step, int64_t bytes, struct step_parts *parts)
{
    if (step->kind != STEP_NESTED || step->axis_count + step->inner_count > STEP_MAX_AXES)
        return false;
    for (int tensor = step->result_count; tensor < step->tensor_count; tensor++)
        if (is_read_by_many_rows(step, tensor) && widen_in_order(step, tensor, bytes, parts))
            return true;
    return false;
}

// A run of bf16 takes an instruction to convert, and one of f16 is picked one by one where it has
// gaps. A copy from end to end must not be mostly of elements that are not read.
static bool is_window_of_halves(const struct step *step, int tensor)
{
    enum value_type type = step->tensors[tensor].type;
    if (!tensor_is_strided(&step->tensors[tensor]) ||
        !(type == TYPE_BF16 || (type == TYPE_F16 && magnitude(step->axes[0].strides[tensor]) > 1)))
        return false;
    struct reach reach = step_reach(step, tensor);
    int64_t footprint = step_tensor_footprint(step, tensor);
    return footprint <= step_tensor_size(step, tensor) / LEAST_OVERLAP &&
           (reach.high - reach.low) / 2 < footprint;
}

static bool widen_as_it_lies(const struct step *whole, int tensor, int64_t bytes,
                             struct step_parts *parts)
{
    struct reach reach = step_reach(whole, tensor);
    int64_t size = reach.high - reach.low + 1;
    if (size > bytes / type_facts[TYPE_F32].bytes)
        return false;
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, whole, STEP_MAP),
                *step = part_copy(parts_next(parts), whole);
    part_read(part, REGION_FINISH, whole->tensors[tensor]);
    map->axis_count = 1;
    map->axes[0] = (struct step_axis){size, {1, 1}};
    map->tensors[1].offset += reach.low;
    map->tensors[0] = step->tensors[tensor] = parts_add_temporary(parts, TYPE_F32, size);
    step->tensors[tensor].offset = -reach.low;
    return true;
}

bool split_widened_input(const struct step *step, int64_t bytes, struct step_parts *parts)
{
    if (step->kind != STEP_FOLD || step->axis_count == 0)
        return false;
    for (int tensor = step->result_count; tensor < step->tensor_count; tensor++)
        if (is_window_of_halves(step, tensor) && widen_as_it_lies(step, tensor, bytes, parts))
            return true;
    return false;
}
