#include "shaders/step.h"

#include "runtime/numbers.h"

bool fold_sums_products(enum reduction_id fold, const struct formula *body)
{
    return body->count > 0 && reductions[fold].combine == FUNCTION_ADD &&
           formula_root(body)->function == FUNCTION_MULTIPLY;
}

bool squares_real_elements(const struct formula *body)
{
    const struct node *root = formula_root(body);
    return root->function == FUNCTION_SQUARE &&
           !type_is_complex(body->nodes[root->arguments[0]].type);
}

bool starts_moments(const struct formula *body)
{
    return body->count > 0 && formula_root(body)->function == FUNCTION_LONE_MOMENTS;
}

unsigned step_inner_tensors(const struct step *step)
{
    unsigned tensors = 0;
    for (int region = 0; region < REGION_BODY; region++)
        tensors |= formula_tensors(&step->regions[region]);
    return tensors;
}

unsigned step_folded_tensors(const struct step *step)
{
    return formula_tensors(&step->body) | step_inner_tensors(step);
}

bool axis_moves(const struct step_axis *axis, unsigned tensors)
{
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        if (tensors >> tensor & 1 && axis->strides[tensor] != 0)
            return true;
    return false;
}

int step_count_constants(const struct step *step)
{
    int count = 0;
    FOR_EACH_NODE(node, step)
        count += node->kind == NODE_CONSTANT;
    return count;
}

// An integer is converted once for each load, however often a tile then uses it.
static bool converts_load(const struct formula *formula, const struct node *node)
{
    const struct node *source = &formula->nodes[node->arguments[0]];
    return node->function == FUNCTION_CAST && source->kind == NODE_OPERAND &&
           source->type == TYPE_I32 && node != formula_root(formula);
}

static int weight_of(const struct formula *formula, bool divides_exactly)
{
    bool is_fixed[STEP_MAX_NODES];
    formula_find_fixed(formula, is_fixed);
    int weight = 0;
    for (int index = 0; index < formula->count; index++)
        if (!is_fixed[index] && !converts_load(formula, &formula->nodes[index]))
            weight += node_weight(&formula->nodes[index], divides_exactly);
    return weight;
}

// `body` is followed by its finish.
static int body_weight(enum reduction_id fold, const struct formula *body, bool divides_exactly)
{
    struct node folding = {NODE_REDUCTION, body[1].nodes[0].type, .reduction = fold};
    bool adds_weight = body->count > 0 && !fold_sums_products(fold, body);
    return weight_of(body, divides_exactly) +
           (adds_weight ? node_weight(&folding, divides_exactly) : 0);
}

int step_operand_weight(const struct step *step, int tensor)
{
    unsigned reads[STEP_MAX_NODES];
    int weight = 0;
    formula_find_tensors(&step->body, reads);
    for (int index = 0; index < step->body.count; index++)
        weight += reads[index] == 1U << tensor ? node_weight(&step->body.nodes[index], true) : 0;
    return weight;
}

struct weights step_weights(const struct step *step, bool divides_exactly)
{
    struct weights weights = {body_weight(step->fold, &step->regions[REGION_BODY], divides_exactly),
                              weight_of(&step->finish, divides_exactly),
                              weight_of(&step->broadcast, divides_exactly)};
    for (int inner = 0; inner < step->inner_count; inner++) {
        weights.inner_bodies[inner] = body_weight(
            step->inner_folds[inner], step->regions + 2 * (size_t)inner, divides_exactly);
        weights.inner_finishes += weight_of(&step->inner[inner].finish, divides_exactly);
    }
    if (step->weighs_by_softmax) {
        struct node sum = {NODE_REDUCTION, type_scaled(step->finish.nodes[0].type),
                           .reduction = REDUCTION_SOFTMAX};
        weights.inner_finishes += node_weight(&sum, divides_exactly);
    }
    return weights;
}

int64_t step_size(const struct step *step, bool is_folded)
{
    int64_t size = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].is_folded == is_folded)
            size = saturating_product(size, step->axes[index].extent);
    return size;
}

bool step_is_in_place(const struct step *step)
{
    const struct step_tensor *result = step->tensors;
    for (const struct step_tensor *input = result + 1; input < result + step->tensor_count; input++)
        if (input->is_overwritten ||
            (input->temporary == result->temporary && input->storage == result->storage &&
             input->offset == result->offset))
            return true;
    return false;
}

int64_t step_tensor_size(const struct step *step, int tensor)
{
    int64_t size = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].strides[tensor] != 0)
            size = saturating_product(size, step->axes[index].extent);
    return size;
}

int64_t step_tensor_footprint(const struct step *step, int tensor)
{
    struct reach reach = axes_reach(step->axes, step->axis_count, tensor);
    return smaller(step_tensor_size(step, tensor), reach.high - reach.low + 1);
}

int step_largest_tensor(const struct step *step, unsigned tensors)
{
    int largest = 0;
    int64_t largest_size = 0;
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        if (!(tensors >> tensor & 1) || !tensor_has_memory(&step->tensors[tensor]))
            continue;
        int64_t size = step_tensor_size(step, tensor);
        if (size > largest_size) {
            largest = tensor;
            largest_size = size;
        }
    }
    return largest;
}

int64_t step_places(const struct step *step)
{
    int64_t size = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].place_stride != 0)
            size = saturating_product(size, step->axes[index].extent);
    return size;
}

bool axis_is_faster(const struct step_axis *axis, const struct step_axis *other, int tensor)
{
    int64_t stride = magnitude(axis->strides[tensor]), rival = magnitude(other->strides[tensor]);
    return stride != 0 && (rival == 0 || stride < rival);
}

void axes_sort(struct step_axis *axes, int count, const int *by)
{
    for (int index = 1; index < count; index++) {
        struct step_axis axis = axes[index], *place = &axes[index];
        for (; place > axes &&
               (axis.group == place[-1].group ? axis_is_faster(&axis, place - 1, by[axis.group])
                                              : axis.group < place[-1].group);
             place--)
            *place = place[-1];
        *place = axis;
    }
}

bool axes_merge(struct step_axis *fast, const struct step_axis *slow)
{
    int64_t extent = saturating_product(fast->extent, slow->extent);
    if (fast->is_folded != slow->is_folded || extent == INT64_MAX ||
        saturating_product(fast->place_stride, fast->extent) != slow->place_stride)
        return false;
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        if (saturating_product(fast->strides[tensor], fast->extent) != slow->strides[tensor])
            return false;
    fast->extent = extent;
    return true;
}

struct reach axes_reach(const struct step_axis *axes, int count, int tensor)
{
    struct reach reach = {0, 0};
    for (int index = 0; index < count; index++) {
        int64_t distance = axes[index].strides[tensor] * (axes[index].extent - 1);
        *(distance < 0 ? &reach.low : &reach.high) += distance;
    }
    return reach;
}

struct reach step_reach(const struct step *step, int tensor)
{
    struct reach own = axes_reach(step->axes, step->axis_count, tensor);
    struct reach deep = axes_reach(step->depths, step->inner_count, tensor);
    return (struct reach){own.low + deep.low, own.high + deep.high};
}
