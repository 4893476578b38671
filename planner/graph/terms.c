#include "planner/graph/terms.h"

struct finder {
    struct arena *arena;
    const struct node *nodes;
    enum function_id joint;
    struct term_nodes *terms;
};

// Whether the node is a product, perhaps negated or divided by something. Whole numbers are looked
// for behind their conversion, as their product cannot cancel when they are converted one by one.
static bool is_product(const struct node *nodes, const struct node *node)
{
    while (node->function == FUNCTION_NEGATE || node->function == FUNCTION_DIVIDE ||
           node->function == FUNCTION_CAST)
        node = &nodes[node->arguments[0]];
    return node->function == FUNCTION_MULTIPLY;
}

// Whether the node's first argument holds terms, to which it may add more.
static bool continues_terms(const struct finder *finder, const struct node *node)
{
    return node->kind == NODE_FUNCTION &&
           (node->function == finder->joint ||
            (finder->joint == FUNCTION_MULTIPLY && is_product(finder->nodes, node)));
}

static vke_status add_term(struct finder *finder, struct term_node term, enum term_kind kind,
                           int node)
{
    struct term_nodes *terms = finder->terms;
    if (terms->count == MAX_TERMS)
        return fail_too_many_terms();
    TRY(ARENA_GROW(finder->arena, terms->nodes, terms->count));
    terms->nodes[terms->count++] =
        (struct term_node){kind, node, term.group, term.cast < 0 ? node : term.cast};
    return VKE_OK;
}

// Lists them from right to left, so that a long chain such as a * b * c takes no stack.
// NOLINTNEXTLINE(misc-no-recursion): bounded by how deeply a formula may nest
static vke_status add_terms(struct finder *finder, struct term_node above)
{
    const struct node *node = &finder->nodes[above.node];
    for (; continues_terms(finder, node); node = &finder->nodes[above.node = node->arguments[0]]) {
        if (node->is_one_term && above.group == NO_GROUP)
            above.group = above.node;
        if (node->function == FUNCTION_CAST && above.cast < 0)
            above.cast = above.node;
        else if (node->function == finder->joint)
            TRY(add_terms(finder,
                          (struct term_node){.node = node->arguments[1], above.group, above.cast}));
        else if (node->function == FUNCTION_DIVIDE)
            TRY(add_term(finder, above, TERM_DIVISOR, node->arguments[1]));
        else if (node->function == FUNCTION_NEGATE)
            TRY(add_term(finder, above, TERM_SIGN, above.node));
    }
    return add_term(finder, above, node->function == finder->joint ? TERM_OPERANDS : TERM_PLAIN,
                    above.node);
}

vke_status find_terms(struct arena *arena, const struct formula *formula, int root,
                      enum function_id joint, int group, struct term_nodes *terms)
{
    *terms = (struct term_nodes){0};
    struct finder finder = {arena, formula->nodes, joint, terms};
    TRY(add_terms(&finder, (struct term_node){.node = root, group, -1}));
    for (int left = 0, right = terms->count - 1; left < right; left++, right--) {
        struct term_node exchanged = terms->nodes[left];
        terms->nodes[left] = terms->nodes[right];
        terms->nodes[right] = exchanged;
    }
    return VKE_OK;
}
