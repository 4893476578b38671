#include "planner/steps/bounds.h"

#include <math.h>

static const struct bounds unknown = {0};

static struct bounds bound_tensor(const struct step *step, int slot)
{
    const struct step_tensor *tensor = &step->tensors[slot];
    if (tensor_has_known_positions(tensor)) {
        struct reach reach = step_reach(step, slot);
        double first = (double)tensor->offset;
        return bounds_between(first + (double)reach.low + (double)tensor->travel.low,
                              first + (double)reach.high + (double)tensor->travel.high);
    }
    return tensor->magnitude > 0 && tensor_is_strided(tensor)
               ? bounds_between(-tensor->magnitude, tensor->magnitude)
               : unknown;
}

static struct bounds bound_node(const struct step *step, const struct node *node,
                                const struct bounds *inner, struct bounds total,
                                const struct bounds *bounds)
{
    if (node->function == FUNCTION_ROOT_OF_SQUARES && node->arguments[0] == 0)
        return bounds_in_type(node->type, total);
    switch (node->kind) {
    case NODE_INNER:
        return step_reads_weight(step, node) ? unknown : inner[node->slot];
    case NODE_OPERAND:
        return bounds_in_type(node->type, bound_tensor(step, node->slot));
    case NODE_TOTAL:
        return bounds_in_type(node->type, total);
    case NODE_WHOLE_POWER:
        return bounds_in_type(node->type,
                              bound_whole_power(bounds[node->arguments[0]], node->slot));
    default:
        return bound_computed(node, bounds);
    }
}

static void bound_nodes(const struct step *step, const struct formula *region,
                        const struct bounds *inner, struct bounds total, struct bounds *bounds)
{
    for (int index = 0; index < region->count; index++)
        bounds[index] = bound_node(step, &region->nodes[index], inner, total, bounds);
}

// What a finish starts from, or for a norm, the root of that. `room` is for the nodes of its body.
static struct bounds bound_total(const struct step *step, enum region finish,
                                 const struct bounds *inner, struct bounds *room)
{
    bool is_own = finish == REGION_FINISH;
    if (finish % 2 == 0 || step->regions[finish - 1].count == 0 ||
        (is_own ? step_has_order(step) : step->kind != STEP_NESTED))
        return unknown;
    const struct formula *body = &step->regions[finish - 1];
    bound_nodes(step, body, inner, unknown, room);
    const struct node *last = formula_root(body);
    return bound_fold(
        is_own ? step->fold : step->inner_folds[finish / 2],
        room[last->function == FUNCTION_SQUARE ? last->arguments[0] : body->count - 1],
        (double)(is_own ? step_size(step, true) : step->depths[finish / 2].extent));
}

void bound_region(const struct step *step, const struct formula *region, const struct bounds *inner,
                  struct bounds *bounds)
{
    bound_nodes(step, region, inner,
                bound_total(step, (enum region)(region - step->regions), inner, bounds), bounds);
}

double bound_magnitude(const struct step *step)
{
    struct bounds bounds[STEP_MAX_NODES];
    if (step->kind != STEP_MAP && step->kind != STEP_FOLD)
        return 0;
    bound_region(step, &step->finish, (struct bounds[STEP_MAX_INNER]){0}, bounds);
    double magnitude = bounds_magnitude(bounds[step->finish.count - 1]);
    return isfinite(magnitude) ? magnitude : 0;
}
