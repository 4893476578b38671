// From the formula's tree to the graph. Recursion is bounded by how deeply a formula may nest.
// NOLINTBEGIN(misc-no-recursion)
#include "planner/graph.h"
#include "runtime/numbers.h"

#include <string.h>

struct lowering {
    struct graph *graph;
    const struct problem *problem;
    const struct node *nodes;
    int *first_equal;    // for each node, the first that computes the same
    int *node_values;    // for each of those, its value plus one, or 0 until it is lowered
    int *operand_values; // likewise
    int *waiting;        // for each node of the chain being lowered, the one that it is the left of
};

// The terms of a product under a sum, or of a sum under a maximum.
struct terms {
    int *values, count;
    int divisor; // a value that the fold does not vary and that divides it afterwards, or -1
};

static vke_status lower(struct lowering *lowering, int index, int *value);

static bool nodes_equal(const struct lowering *lowering, const struct node *left,
                        const struct node *right)
{
    bool equal = left->kind == right->kind && left->function == right->function &&
                 left->slot == right->slot && left->type == right->type &&
                 left->reduction == right->reduction && left->number.whole == right->number.whole;
    for (int place = 0; equal && place < left->argument_count; place++)
        equal = lowering->first_equal[left->arguments[place]] ==
                lowering->first_equal[right->arguments[place]];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): 0 is not -0 here, and NaN is NaN
    return equal && memcmp(&left->number.real, &right->number.real, sizeof(double)) == 0 &&
           labels_equal(left->folded, right->folded);
}

static void find_equal_nodes(struct lowering *lowering)
{
    for (int index = 0; index < lowering->problem->formula.count; index++) {
        int first = 0;
        lowering->first_equal[index] = index;
        while (!nodes_equal(lowering, &lowering->nodes[first], &lowering->nodes[index]))
            first++;
        lowering->first_equal[index] = first;
    }
}

static vke_status lower_operand(struct lowering *lowering, int operand, int *value)
{
    if (!lowering->operand_values[operand]) {
        const struct problem_tensor *source = &lowering->problem->operands[operand];
        struct step_tensor tensor = {type_of_dtype(source->dtype), STORAGE_OPERANDS + operand,
                                     source->misalignment};
        struct value added = {
            .node = {.kind = NODE_OPERAND, .type = type_facts[tensor.type].loaded},
            .overlap = source->overlap};
        TRY(graph_place(lowering->graph, source->axes, source->axis_count, tensor, &added));
        TRY(graph_add(lowering->graph, added, value));
        lowering->operand_values[operand] = *value + 1;
    }
    *value = lowering->operand_values[operand] - 1;
    return VKE_OK;
}

// Row-major positions over the axes' labels, as a tensor without memory.
static vke_status add_positions(struct graph *graph, const struct labelled_axis *over, int count,
                                int *value)
{
    const struct problem *problem = graph->problem;
    struct labelled_axis *axes = NULL;
    TRY(ARENA_NEW(graph->arena, axes, count));
    struct step_tensor tensor = {TYPE_POSITION, STORAGE_POSITIONS, 0};
    int64_t stride = 1;
    for (int index = count - 1; index >= 0; index--) {
        axes[index] = (struct labelled_axis){over[index].label, stride};
        stride = saturating_product(stride, problem->extents[over[index].label]);
    }
    struct value added = {.node = {.kind = NODE_OPERAND, .type = TYPE_POSITION}};
    TRY(graph_place(graph, axes, count, tensor, &added));
    return graph_add(graph, added, value);
}

static vke_status add_index(struct graph *graph, int label, int *value)
{
    return add_positions(graph, &(struct labelled_axis){label, 1}, 1, value);
}

static vke_status add_number(struct graph *graph, enum value_type type, struct number number,
                             int *value)
{
    struct node node = {.kind = NODE_CONSTANT, .type = type, .number = number};
    return graph_add(graph, (struct value){.node = node}, value);
}

static vke_status lower_random(struct graph *graph, const struct node *node, int *value)
{
    int arguments[NODE_MAX_ARGUMENTS] = {0};
    TRY(add_number(graph, TYPE_POSITION, node->number, &arguments[0]));
    TRY(add_positions(graph, graph->problem->result.axes, graph->problem->result.axis_count,
                      &arguments[1]));
    return graph_call(graph, node->function, node->type, arguments, value);
}

static vke_status lower_all_operands(struct lowering *lowering, const struct node *node, int *value)
{
    if (lowering->problem->operand_count == 0)
        return graph_constant(lowering->graph, node->type, node->function == FUNCTION_MULTIPLY,
                              value);
    TRY(lower_operand(lowering, 0, value));
    for (int operand = 1, other = 0; operand < lowering->problem->operand_count; operand++) {
        TRY(lower_operand(lowering, operand, &other));
        TRY(graph_combine(lowering->graph, node->function, other, value));
    }
    return VKE_OK;
}

static vke_status take_reciprocal(struct graph *graph, int *value)
{
    int divisor = *value;
    TRY(graph_constant(graph, graph->values[divisor].node.type, 1, value));
    return graph_combine(graph, FUNCTION_DIVIDE, divisor, value);
}

// By squaring, from the exponent's highest bit down.
static vke_status lower_whole_power(struct lowering *lowering, const struct node *node, int *value)
{
    struct graph *graph = lowering->graph;
    int64_t exponent = node->number.whole;
    if (exponent == 0)
        return graph_constant(graph, node->type, 1, value);
    uint64_t bits = exponent < 0 ? 0 - (uint64_t)exponent : (uint64_t)exponent;
    int base = 0;
    TRY(lower(lowering, node->arguments[0], &base));
    *value = base;
    for (int bit = 62 - __builtin_clzll(bits); bit >= 0; bit--) {
        TRY(graph_combine(graph, FUNCTION_MULTIPLY, *value, value));
        if (bits >> bit & 1)
            TRY(graph_combine(graph, FUNCTION_MULTIPLY, base, value));
    }
    return exponent < 0 ? take_reciprocal(graph, value) : VKE_OK;
}

static vke_status lower_function(struct lowering *lowering, const struct node *node, int *value)
{
    struct graph *graph = lowering->graph;
    int arguments[NODE_MAX_ARGUMENTS] = {0};
    for (int place = 0; place < node->argument_count; place++) {
        TRY(lower(lowering, node->arguments[place], &arguments[place]));
        enum value_type type = graph->values[arguments[place]].node.type;
        bool is_test = node->function == FUNCTION_WHERE && place == 0;
        if (is_test && type_is_complex(type))
            TRY(graph_call(graph, FUNCTION_ABS, type_of_dtype(dtype_facts[type].real), arguments,
                           &arguments[place]));
        else if (!is_test && type_is_complex(node->type))
            TRY(graph_cast(graph, node->type, &arguments[place]));
    }
    return graph_call(graph, node->function, node->type, arguments, value);
}

static vke_status add_term(struct graph *graph, int value, struct terms *terms)
{
    enum { MAX_TERMS = 1 << 18 };
    if (++graph->term_count > MAX_TERMS)
        return fail(VKE_ERROR_LIMIT,
                    "the terms under the formula's reductions are beyond the limit of %d",
                    MAX_TERMS);
    TRY(ARENA_GROW(graph->arena, terms->values, terms->count));
    terms->values[terms->count++] = value;
    return VKE_OK;
}

static vke_status add_divisor(struct graph *graph, int value, struct label_set folded,
                              struct terms *terms)
{
    struct label_set kept;
    TRY(labels_without(graph->arena, graph->values[value].labels, folded, &kept));
    if (kept.count == graph->values[value].labels.count && terms->divisor < 0) {
        terms->divisor = value;
        return VKE_OK;
    }
    // A true division rounds once, and is right where the reciprocal would be out of range.
    for (int term = terms->count - 1; term >= 0; term--)
        if (labels_equal(graph->values[terms->values[term]].labels, graph->values[value].labels))
            return graph_combine(graph, FUNCTION_DIVIDE, value, &terms->values[term]);
    TRY(take_reciprocal(graph, &value));
    return add_term(graph, value, terms);
}

// Whether the node is a product, perhaps negated or divided by something.
static bool is_product(const struct lowering *lowering, int index)
{
    const struct node *node = &lowering->nodes[index];
    while (node->function == FUNCTION_NEGATE || node->function == FUNCTION_DIVIDE)
        node = &lowering->nodes[node->arguments[0]];
    return node->function == FUNCTION_MULTIPLY;
}

// Whether the node's first argument holds terms, to which it adds more.
static bool continues_terms(const struct lowering *lowering, int index, enum function_id joint)
{
    const struct node *node = &lowering->nodes[index];
    return node->kind == NODE_FUNCTION &&
           (node->function == joint || (joint == FUNCTION_MULTIPLY && is_product(lowering, index)));
}

static vke_status add_first_terms(struct lowering *lowering, int index, enum function_id joint,
                                  struct terms *terms)
{
    int value = 0;
    if (lowering->nodes[index].function != joint || lowering->problem->operand_count == 0) {
        TRY(lower(lowering, index, &value));
        return add_term(lowering->graph, value, terms);
    }
    for (int operand = 0; operand < lowering->problem->operand_count; operand++) {
        TRY(lower_operand(lowering, operand, &value));
        TRY(add_term(lowering->graph, value, terms));
    }
    return VKE_OK;
}

static vke_status gather_terms(struct lowering *lowering, int index, enum function_id joint,
                               struct label_set folded, struct terms *terms)
{
    struct graph *graph = lowering->graph;
    int *chain = NULL, length = 0, value = 0;
    for (; continues_terms(lowering, index, joint); index = lowering->nodes[index].arguments[0]) {
        TRY(ARENA_GROW(graph->arena, chain, length));
        chain[length++] = index;
    }
    TRY(add_first_terms(lowering, index, joint, terms));
    while (length > 0) {
        const struct node *node = &lowering->nodes[chain[--length]];
        if (node->function == joint) {
            TRY(gather_terms(lowering, node->arguments[1], joint, folded, terms));
        } else if (node->function == FUNCTION_DIVIDE) {
            TRY(lower(lowering, node->arguments[1], &value));
            TRY(add_divisor(graph, value, folded, terms));
        } else {
            TRY(graph_constant(graph, node->type, -1, &value));
            TRY(add_term(graph, value, terms));
        }
    }
    return VKE_OK;
}

static vke_status drop_unit_labels(const struct graph *graph, struct label_set *set)
{
    int *labels = NULL, count = 0;
    TRY(ARENA_NEW(graph->arena, labels, set->count));
    for (int index = 0; index < set->count; index++)
        if (graph->problem->extents[set->labels[index]] != 1)
            labels[count++] = set->labels[index];
    *set = (struct label_set){labels, count};
    return VKE_OK;
}

// An integer sum that wraps changes its place in the order, so a maximum or minimum of one is
// folded as written. Only add(...) asks for a network regardless.
static bool may_reorder(const struct lowering *lowering, const struct node *node)
{
    enum function_id joint = reductions[node->reduction].distributes_over;
    if (joint == FUNCTION_ADD && (node->type == TYPE_I32 || node->type == TYPE_I64))
        return lowering->nodes[node->arguments[0]].kind == NODE_ALL_OPERANDS;
    return joint != FUNCTION_NONE;
}

// The reduction, but for the division of a mean.
static vke_status lower_fold(struct lowering *lowering, const struct node *node, int *value)
{
    struct graph *graph = lowering->graph;
    enum reduction_id reduction =
        reductions[node->reduction].form == FORM_AVERAGED ? REDUCTION_SUM : node->reduction;
    const struct reduction *row = &reductions[reduction];
    struct label_set folded = node->folded;
    if (labels_size(folded, graph->problem->extents) == 0)
        return graph_constant(graph, node->type, row->when_empty, value);
    TRY(drop_unit_labels(graph, &folded));

    if (!may_reorder(lowering, node)) {
        int positions = 0;
        if (row->form == FORM_RANKED)
            TRY(add_index(graph, node->folded.labels[0], &positions));
        TRY(lower(lowering, node->arguments[0], value));
        return graph_reduce(graph, reduction, folded, positions, value);
    }
    struct terms terms = {.divisor = -1};
    TRY(gather_terms(lowering, node->arguments[0], row->distributes_over, folded, &terms));
    TRY(graph_contract(graph, reduction, terms.values, terms.count, folded, value));
    return terms.divisor < 0 ? VKE_OK : graph_combine(graph, FUNCTION_DIVIDE, terms.divisor, value);
}

static vke_status lower_reduction(struct lowering *lowering, const struct node *node, int *value)
{
    struct graph *graph = lowering->graph;
    const struct reduction *row = &reductions[node->reduction];
    TRY(lower_fold(lowering, node, value));
    if (row->form != FORM_AVERAGED)
        return VKE_OK;
    int count = 0;
    double size = labels_size(node->folded, graph->problem->extents);
    TRY(graph_constant(graph, node->type, size, &count));
    return graph_combine(graph, row->leave, count, value);
}

static vke_status lower_node(struct lowering *lowering, const struct node *node, int *value)
{
    struct graph *graph = lowering->graph;
    int64_t extent = node->kind == NODE_SIZE ? graph->problem->extents[node->slot] : 0;
    switch (node->kind) {
    case NODE_OPERAND:
        return lower_operand(lowering, node->slot, value);
    case NODE_CONSTANT:
        return add_number(graph, node->type, node->number, value);
    case NODE_SIZE:
        return add_number(graph, node->type, (struct number){(double)extent, extent, true}, value);
    case NODE_INDEX:
        TRY(add_index(graph, node->slot, value));
        return graph_cast(graph, node->type, value);
    case NODE_RANDOM:
        return lower_random(graph, node, value);
    case NODE_ALL_OPERANDS:
        return lower_all_operands(lowering, node, value);
    case NODE_WHOLE_POWER:
        return lower_whole_power(lowering, node, value);
    case NODE_FUNCTION:
        return lower_function(lowering, node, value);
    default:
        return lower_reduction(lowering, node, value);
    }
}

static vke_status lower_once(struct lowering *lowering, int index, int *value)
{
    if (!lowering->node_values[index]) {
        TRY(lower_node(lowering, &lowering->nodes[index], value));
        if (type_is_complex(lowering->nodes[index].type))
            TRY(graph_cast(lowering->graph, lowering->nodes[index].type, value));
        lowering->node_values[index] = *value + 1;
    }
    *value = lowering->node_values[index] - 1;
    return VKE_OK;
}

// A chain such as a + b + c is lowered from its left end, so that its length takes no stack.
static vke_status lower(struct lowering *lowering, int index, int *value)
{
    int top = index = lowering->first_equal[index];
    while (!lowering->node_values[index] && lowering->nodes[index].kind == NODE_FUNCTION) {
        int left = lowering->first_equal[lowering->nodes[index].arguments[0]];
        lowering->waiting[left] = index;
        index = left;
    }
    for (; index != top; index = lowering->waiting[index])
        TRY(lower_once(lowering, index, value));
    return lower_once(lowering, top, value);
}

// A result that is just uniform() must not be rounded up to 1 by a dtype with fewer bits.
static vke_status keep_uniform_below_one(struct graph *graph)
{
    static const double below_one[DTYPE_COUNT] = {
        [VKE_F16] = 1 - 0x1p-11, [VKE_BF16] = 1 - 0x1p-8, [VKE_F32] = 1 - 0x1p-24};
    const struct node *root = &graph->values[graph->root].node;
    vke_dtype dtype = dtype_facts[graph->problem->result.dtype].real;
    if (root->function != FUNCTION_UNIFORM || root->type == type_of_dtype(dtype) ||
        below_one[dtype] == 0)
        return VKE_OK;
    int bound = 0;
    TRY(graph_constant(graph, root->type, below_one[dtype], &bound));
    return graph_combine(graph, FUNCTION_MINIMUM, bound, &graph->root);
}

vke_status graph_lower(struct graph *graph)
{
    const struct problem *problem = graph->problem;
    struct lowering lowering = {graph, problem, problem->formula.nodes};
    TRY(ARENA_NEW(graph->arena, lowering.first_equal, problem->formula.count));
    TRY(ARENA_NEW(graph->arena, lowering.node_values, problem->formula.count));
    TRY(ARENA_NEW(graph->arena, lowering.waiting, problem->formula.count));
    TRY(ARENA_NEW(graph->arena, lowering.operand_values, problem->operand_count));
    find_equal_nodes(&lowering);
    TRY(lower(&lowering, problem->formula.count - 1, &graph->root));
    TRY(keep_uniform_below_one(graph));

    struct step_tensor result = {type_of_dtype(problem->result.dtype), STORAGE_RESULT,
                                 problem->result.misalignment};
    if (result.type == TYPE_I64 && graph->values[graph->root].node.type == TYPE_POSITION)
        result.type = TYPE_POSITION;
    TRY(graph_cast(graph, result.type, &graph->root));
    return graph_place(graph, problem->result.axes, problem->result.axis_count, result,
                       &graph->result);
}
// NOLINTEND(misc-no-recursion)
