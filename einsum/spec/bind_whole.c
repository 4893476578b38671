// Arithmetic on positions, sizes and whole literals alone is done in integers, and converted once,
// where it joins the rest of the formula. The extents bound each such value, which picks a type
// that cannot overflow: i32, or two words. What may be larger still stays in the formula's own
// type.
#include "einsum/spec/binder.h"

struct bounds {
    bool is_whole; // else the rest means nothing
    bool varies;
    __int128 low, high;
};

struct rewriter {
    struct binder *binder;
    const struct formula *given;
    struct bounds *bounds;  // for each given node
    enum value_type *types; // likewise: what it is computed in
    int *moved;             // likewise: where it is in the new formula
    struct formula made;
};

static bool fits(struct bounds bounds, int64_t highest)
{
    return bounds.low >= -highest - 1 && bounds.high <= highest;
}

static struct bounds including(struct bounds bounds, __int128 value)
{
    bounds.low = value < bounds.low ? value : bounds.low;
    bounds.high = value > bounds.high ? value : bounds.high;
    return bounds;
}

static struct bounds between(__int128 one, __int128 other)
{
    return including((struct bounds){true, false, one, one}, other);
}

static struct bounds product_of(struct bounds x, struct bounds y)
{
    return including(including(between(x.low * y.low, x.low * y.high), x.high * y.low),
                     x.high * y.high);
}

static struct bounds power_of(struct bounds base, int64_t exponent)
{
    enum { MOST_DOUBLINGS = 64 };
    struct bounds power = between(1, 1);
    for (int64_t done = 0; done < exponent && done < MOST_DOUBLINGS && fits(power, INT64_MAX);
         done++)
        power = product_of(power, base);
    power.is_whole = exponent >= 0 && exponent < MOST_DOUBLINGS;
    return power;
}

// The arguments are whole.
static struct bounds bound_function(const struct node *node, const struct bounds *bounds)
{
    struct bounds x = bounds[node->arguments[0]],
                  y = bounds[node->arguments[node->argument_count - 1]];
    switch (node->function) {
    case FUNCTION_ADD:
        return between(x.low + y.low, x.high + y.high);
    case FUNCTION_SUBTRACT:
        return between(x.low - y.high, x.high - y.low);
    case FUNCTION_MULTIPLY:
        return product_of(x, y);
    case FUNCTION_NEGATE:
        return between(-x.low, -x.high);
    case FUNCTION_AND:
    case FUNCTION_OR:
    case FUNCTION_NOT:
        return between(0, 1);
    case FUNCTION_SIGN:
        return between(-1, 1);
    case FUNCTION_RELU:
        return including(x, 0);
    case FUNCTION_REMAINDER:
        return including(y, 0);
    case FUNCTION_CLIP:
        x = including(including(x, y.low), y.high);
        y = bounds[node->arguments[1]];
        return including(including(x, y.low), y.high);
    case FUNCTION_FLOOR_DIVIDE:
    case FUNCTION_ABS:
        return including(including(x, -x.low), -x.high);
    case FUNCTION_WHERE:
        x = bounds[node->arguments[1]];
        return including(including(x, y.low), y.high);
    case FUNCTION_MINIMUM:
    case FUNCTION_MAXIMUM:
        return including(including(x, y.low), y.high);
    default:
        return function_compares(node->function) ? between(0, 1) : (struct bounds){0};
    }
}

static struct bounds bound_node(const struct rewriter *rewriter, const struct node *node)
{
    const struct problem *problem = rewriter->binder->problem;
    if (node->kind == NODE_CONSTANT && node->number.is_whole)
        return between(node->number.whole, node->number.whole);
    if (node->kind == NODE_INDEX) {
        int64_t extent = problem->extents[problem->positions[node->slot].axes[0].label];
        return (struct bounds){true, true, 0, extent > 0 ? extent - 1 : 0};
    }
    bool is_whole = node->kind == NODE_FUNCTION || node->kind == NODE_WHOLE_POWER, varies = false;
    for (int place = 0; place < node->argument_count; place++) {
        is_whole &= rewriter->bounds[node->arguments[place]].is_whole;
        varies |= rewriter->bounds[node->arguments[place]].varies;
    }
    if (!is_whole)
        return (struct bounds){0};
    struct bounds bounds = node->kind == NODE_FUNCTION
                               ? bound_function(node, rewriter->bounds)
                               : power_of(rewriter->bounds[node->arguments[0]], node->number.whole);
    bounds.is_whole &= fits(bounds, INT64_MAX);
    bounds.varies = varies;
    return bounds;
}

// An integer formula wraps, so there only what is compared is taken out of the formula's type.
static void choose_types(struct rewriter *rewriter, bool wraps, bool *is_exact)
{
    for (int index = rewriter->given->count - 1; index >= 0; index--) {
        const struct node *node = &rewriter->given->nodes[index];
        is_exact[index] |=
            rewriter->bounds[index].is_whole && (!wraps || function_compares(node->function));
        bool is_small = fits(rewriter->bounds[index], INT32_MAX);
        for (int place = 0; place < node->argument_count; place++) {
            is_exact[node->arguments[place]] = is_exact[index];
            is_small &= fits(rewriter->bounds[node->arguments[place]], INT32_MAX);
        }
        rewriter->types[index] = !is_exact[index] ? node->type : is_small ? TYPE_I32 : TYPE_WHOLE;
    }
}

static vke_status add_node(struct rewriter *rewriter, struct node node, int *index)
{
    TRY(ARENA_GROW(rewriter->binder->arena, rewriter->made.nodes, rewriter->made.count));
    rewriter->made.nodes[ *index = rewriter->made.count++] = node;
    return VKE_OK;
}

// Has an exact node that has been added give its value in `type`. Nothing else uses it.
static vke_status convert(struct rewriter *rewriter, enum value_type type, int *index)
{
    struct node *node = &rewriter->made.nodes[*index];
    if (node->kind == NODE_CONSTANT)
        node->type = type;
    if (node->type == type)
        return VKE_OK;
    return add_node(rewriter,
                    (struct node){NODE_FUNCTION, type, FUNCTION_CAST, .argument_count = 1,
                                  .arguments = {*index}},
                    index);
}

static bool has_small_dividend(const struct rewriter *rewriter, const struct node *node)
{
    return (node->function == FUNCTION_FLOOR_DIVIDE || node->function == FUNCTION_REMAINDER) &&
           node->type == TYPE_I32 &&
           fits(rewriter->bounds[node->arguments[0]], SMALL_DIVIDEND - 1) &&
           rewriter->bounds[node->arguments[1]].low > 0;
}

static vke_status rewrite_node(struct rewriter *rewriter, int index, const bool *is_exact)
{
    struct node node = rewriter->given->nodes[index];
    struct bounds bounds = rewriter->bounds[index];
    node.type = rewriter->types[index];
    if (is_exact[index] && has_small_dividend(rewriter, &node))
        node.slot = SLOT_OF_SMALL_DIVIDEND;
    if (is_exact[index] && node.argument_count > 0 && !bounds.varies && bounds.low == bounds.high)
        node = (struct node){NODE_CONSTANT, node.type,
                             .number = {(double)bounds.low, (int64_t)bounds.low, true}};
    if (node.kind == NODE_CONSTANT && !is_exact[index] && node.type == TYPE_I32 &&
        !fits(bounds, INT32_MAX))
        return fail_at(VKE_ERROR_DTYPE, node.span, NOT_AN_INTEGER, dtype_facts[VKE_I32].name);
    for (int place = 0; place < node.argument_count; place++) {
        int argument = node.arguments[place];
        node.arguments[place] = rewriter->moved[argument];
        if (is_exact[argument])
            TRY(convert(rewriter,
                        is_exact[index] ? node.type : rewriter->given->nodes[argument].type,
                        &node.arguments[place]));
    }
    return add_node(rewriter, node, &rewriter->moved[index]);
}

vke_status bind_whole_numbers(struct binder *binder, vke_dtype dtype)
{
    struct formula *formula = &binder->problem->formula;
    struct rewriter rewriter = {binder, formula};
    bool *is_exact = NULL;
    TRY(ARENA_NEW(binder->arena, rewriter.bounds, formula->count));
    TRY(ARENA_NEW(binder->arena, rewriter.types, formula->count));
    TRY(ARENA_NEW(binder->arena, rewriter.moved, formula->count));
    TRY(ARENA_NEW(binder->arena, is_exact, formula->count));
    for (int index = 0; index < formula->count; index++) {
        struct node *node = &formula->nodes[index];
        if (node->kind == NODE_SIZE) {
            int64_t extent = binder->extents[node->slot];
            *node = (struct node){NODE_CONSTANT, node->type,
                                  .number = {(double)extent, extent, true}, .span = node->span};
        }
        rewriter.bounds[index] = bound_node(&rewriter, node);
    }
    choose_types(&rewriter, dtype_facts[dtype].kind == KIND_INTEGER, is_exact);
    for (int index = 0; index < formula->count; index++)
        TRY(rewrite_node(&rewriter, index, is_exact));
    // Any other root is converted straight to the result's dtype.
    int root = rewriter.made.count - 1;
    if (root >= 0 && rewriter.made.nodes[root].kind == NODE_CONSTANT)
        rewriter.made.nodes[root].type = formula_root(formula)->type;
    *formula = rewriter.made;
    return VKE_OK;
}
