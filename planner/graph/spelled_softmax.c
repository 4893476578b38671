#include "planner/graph/spelled_softmax.h"

#include "planner/labels.h"

enum {
    MOST_NODES = 256,  // a longer formula is left as it is
    MOST_LOOKS = 1024, // at factors, which shared nodes could make countless; each may add a node
    NONE = -1,
};

// Spellings are found in the given nodes. Numbers that functions return are those of made ones.
struct renamer {
    const struct node *given;
    int first_equal[MOST_NODES], moved[MOST_NODES];
    struct formula made;
    int looks;
};

static bool calls(const struct node *node, enum function_id function)
{
    return node->kind == NODE_FUNCTION && node->function == function;
}

static bool reduces(const struct node *node, enum reduction_id reduction)
{
    return node->kind == NODE_REDUCTION && node->reduction == reduction && node->folded.count > 0;
}

static const struct node *argument_of(const struct renamer *renamer, const struct node *node,
                                      int place)
{
    return &renamer->given[node->arguments[place]];
}

static bool are_equal(const struct renamer *renamer, int one, int other)
{
    return renamer->first_equal[one] == renamer->first_equal[other];
}

// Copies a node, with another argument in one place, unless the place is NONE.
static int add_copy(struct renamer *renamer, struct node node, int place, int argument)
{
    for (int other = 0; other < node.argument_count; other++)
        node.arguments[other] = other == place ? argument : renamer->moved[node.arguments[other]];
    renamer->made.nodes[renamer->made.count] = node;
    return renamer->made.count++;
}

// Of what another reduction folds.
static int add_softmax(struct renamer *renamer, struct node reduction)
{
    reduction.reduction = REDUCTION_SOFTMAX;
    return add_copy(renamer, reduction, NONE, 0);
}

// Of `exp(s - reduction(s))`, the reduction. Null if the node is anything else.
static const struct node *find_shift(const struct renamer *renamer, const struct node *node,
                                     enum reduction_id reduction)
{
    if (!calls(node, FUNCTION_EXP) || !type_is_real(node->type))
        return NULL;
    const struct node *gap = argument_of(renamer, node, 0);
    if (!calls(gap, FUNCTION_SUBTRACT))
        return NULL;
    const struct node *shift = argument_of(renamer, gap, 1);
    bool is_own =
        reduces(shift, reduction) && are_equal(renamer, gap->arguments[0], shift->arguments[0]);
    return is_own ? shift : NULL;
}

// Whether the node divides by `sum[k](exp(s - max[k](s)))`, with these labels for k.
static bool normalises(const struct renamer *renamer, const struct node *node,
                       struct label_set labels)
{
    if (!calls(node, FUNCTION_DIVIDE))
        return false;
    const struct node *sum = argument_of(renamer, node, 1);
    if (!reduces(sum, REDUCTION_SUM) || !labels_equal(sum->folded, labels))
        return false;
    const struct node *peak = find_shift(renamer, argument_of(renamer, sum, 0), REDUCTION_MAX);
    return peak && labels_equal(peak->folded, labels);
}

// NOLINTBEGIN(misc-no-recursion): bounded by MOST_NODES

// The product with a softmax for its factor `weight`. If that is NONE, it is the factor that a
// quotient in the product normalises over the labels, and the quotient goes. NONE if there is none.
static int weigh(struct renamer *renamer, int product, int weight, struct label_set labels)
{
    const struct node *node = &renamer->given[product];
    if (++renamer->looks > MOST_LOOKS)
        return NONE;
    if (weight != NONE && are_equal(renamer, product, weight))
        return add_softmax(renamer, *find_shift(renamer, node, REDUCTION_MAX));
    if (weight == NONE && normalises(renamer, node, labels))
        return weigh(renamer, node->arguments[0], argument_of(renamer, node, 1)->arguments[0],
                     labels);
    int factors = calls(node, FUNCTION_MULTIPLY) ? 2 : calls(node, FUNCTION_DIVIDE);
    for (int place = 0; place < factors; place++) {
        int factor = weigh(renamer, node->arguments[place], weight, labels);
        if (factor != NONE)
            return add_copy(renamer, *node, place, factor);
    }
    return NONE;
}
// NOLINTEND(misc-no-recursion)

// What takes the node's place, or NONE if it ends no spelling.
static int rename_node(struct renamer *renamer, const struct node *node)
{
    const struct node *sum = node, *logarithm = find_shift(renamer, node, REDUCTION_LOGSUMEXP);
    if (calls(node, FUNCTION_EXP) && reduces(argument_of(renamer, node, 0), REDUCTION_LOGSOFTMAX))
        logarithm = argument_of(renamer, node, 0);
    if (logarithm)
        return add_softmax(renamer, *logarithm);
    int weight = NONE;
    if (calls(node, FUNCTION_DIVIDE) &&
        normalises(renamer, node, argument_of(renamer, node, 0)->folded)) {
        sum = argument_of(renamer, node, 0);
        weight = argument_of(renamer, node, 1)->arguments[0];
    }
    int body =
        reduces(sum, REDUCTION_SUM) ? weigh(renamer, sum->arguments[0], weight, sum->folded) : NONE;
    return body == NONE ? NONE : add_copy(renamer, *sum, 0, body);
}

vke_status name_softmaxes(struct arena *arena, const struct problem *problem,
                          struct formula *formula)
{
    const struct formula given = *formula = problem->formula;
    bool has_exponential = false, has_changed = false;
    for (int index = 0; index < given.count; index++)
        has_exponential |= calls(&given.nodes[index], FUNCTION_EXP);
    if (!has_exponential || given.count > MOST_NODES || problem_has_empty_label(problem))
        return VKE_OK;
    struct renamer renamer = {given.nodes};
    TRY(ARENA_NEW(arena, renamer.made.nodes, given.count + MOST_LOOKS));
    formula_find_equal(&given, renamer.first_equal);
    for (int index = 0; index < given.count; index++) {
        int renamed = rename_node(&renamer, &given.nodes[index]);
        has_changed |= renamed != NONE;
        renamer.moved[index] =
            renamed != NONE ? renamed : add_copy(&renamer, given.nodes[index], NONE, 0);
    }
    return has_changed ? formula_extract(arena, &renamer.made, renamer.made.count - 1, formula)
                       : VKE_OK;
}
