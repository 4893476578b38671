#include "planner/graph/unfoldings.h"

#include "runtime/numbers.h"

static bool varies(const struct problem *problem, struct labelled_axis factor)
{
    return factor.stride != 0 && problem->extents[factor.label] > 1;
}

struct line line_of(const struct problem *problem, const struct bracket *bracket)
{
    const struct labelled_axis *end = bracket->factors + bracket->factor_count;
    const int64_t *extents = problem->extents;
    struct line line = {.extent = 1, .repeats = 1};
    for (const struct labelled_axis *factor = bracket->factors; factor < end; factor++) {
        int64_t excess = magnitude(factor->stride) - magnitude(line.factor.stride);
        if (varies(problem, *factor) &&
            (line.factor.stride == 0 || excess < 0 ||
             (excess == 0 && extents[factor->label] > extents[line.factor.label])))
            line.factor = *factor;
    }
    for (const struct labelled_axis *factor = bracket->factors; factor < end; factor++) {
        if (!varies(problem, *factor))
            continue;
        if (line.factor.stride == 0 || factor->stride % line.factor.stride != 0)
            return (struct line){0};
        int64_t reach = factor->stride / line.factor.stride * (extents[factor->label] - 1);
        line.first += smaller(reach, 0);
        line.extent += magnitude(reach);
        line.repeats *= (double)extents[factor->label];
    }
    line.repeats /= (double)line.extent;
    return line;
}

// How many of the bracket's labels are in the set.
static int count_shared(const struct problem *problem, const struct bracket *bracket,
                        struct label_set labels)
{
    int count = 0;
    for (int index = 0; index < bracket->factor_count; index++)
        count += varies(problem, bracket->factors[index]) &&
                 labels_contain(labels, bracket->factors[index].label);
    return count;
}

// Whether nothing else in the operand moves along the bracket's labels.
static bool has_own_labels(const struct problem *problem, const struct problem_tensor *operand,
                           const struct bracket *bracket)
{
    int shared = 0;
    for (int index = 0; index < operand->axis_count; index++)
        shared +=
            count_shared(problem, bracket, (struct label_set){&operand->axes[index].label, 1});
    for (const struct bracket *other = operand->brackets;
         other < operand->brackets + operand->bracket_count; other++)
        shared += other != bracket ? count_shared(problem, bracket, other->labels) : 0;
    return shared == 0;
}

static void find_in_operand(const struct problem *problem, struct value *leaf)
{
    int number = leaf->placement.tensor.storage - STORAGE_OPERANDS;
    if (number < 0 || leaf->placement.tensor.table_elements > 0)
        return;
    const struct problem_tensor *operand = &problem->operands[number];
    for (const struct bracket *bracket = operand->brackets;
         bracket < operand->brackets + operand->bracket_count; bracket++)
        if (leaf->unfoldings.count < MOST_UNFOLDINGS && bracket_is_narrow(problem, bracket) &&
            line_of(problem, bracket).repeats > 1 && has_own_labels(problem, operand, bracket) &&
            count_shared(problem, bracket, leaf->labels) ==
                count_shared(problem, bracket, bracket->labels))
            leaf->unfoldings.each[leaf->unfoldings.count++] = bracket;
}

// Their constants and borders may differ.
static bool move_alike(const struct bracket *one, const struct bracket *other)
{
    int same = 0;
    for (int index = 0; index < one->factor_count; index++)
        for (int place = 0; place < other->factor_count; place++)
            same += one->factors[index].label == other->factors[place].label &&
                    one->factors[index].stride == other->factors[place].stride;
    return same == one->factor_count && same == other->factor_count;
}

static bool is_unfolded_by(const struct value *value, const struct bracket *bracket)
{
    for (int index = 0; index < value->unfoldings.count; index++)
        if (move_alike(value->unfoldings.each[index], bracket))
            return true;
    return false;
}

static bool keeps_unfolding(const struct graph *graph, const struct value *value,
                            const struct bracket *bracket)
{
    bool keeps = count_shared(graph->problem, bracket, value->node.folded) == 0;
    for (int place = 0; place < value->node.argument_count; place++) {
        const struct value *argument = &graph->values[value->node.arguments[place]];
        keeps &= is_unfolded_by(argument, bracket) ||
                 count_shared(graph->problem, bracket, argument->labels) == 0;
    }
    return keeps;
}

void graph_find_unfoldings(struct graph *graph)
{
    for (struct value *value = graph->values; value < graph->values + graph->count; value++) {
        struct unfoldings *own = &value->unfoldings;
        if (value->node.kind == NODE_OPERAND)
            find_in_operand(graph->problem, value);
        // These have layouts of their own.
        if (value->is_table || value->order != ORDER_NONE || value->node.kind == NODE_RESULT)
            continue;
        for (int place = 0; place < value->node.argument_count; place++) {
            const struct unfoldings *given =
                &graph->values[value->node.arguments[place]].unfoldings;
            for (int index = 0; index < given->count && own->count < MOST_UNFOLDINGS; index++)
                if (!is_unfolded_by(value, given->each[index]) &&
                    keeps_unfolding(graph, value, given->each[index]))
                    own->each[own->count++] = given->each[index];
        }
    }
}
