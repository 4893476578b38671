#include "planner/graph/algebra.h"

#include "planner/graph/terms.h"
#include "runtime/numbers.h"

// A longer formula is left as it is, which bounds the recursion here.
enum { MAX_NODES = 256, MAX_ADDENDS = 16 };

// NOLINTBEGIN(misc-no-recursion)
struct facts {
    struct label_set labels; // that the node's value has
    int widest;              // the most labels that one of its factors has...
    int widest_source;       // ...and one of the tensors or folds that it is a function of
    struct label_set folded; // by it, or by anything that it is made of
    bool has_product_sum;    // one of its factors is a sum that is a contraction
};

// The new formula's nodes may be shared, and some are not used.
struct rewriter {
    struct arena *arena;
    const struct problem *problem;
    enum rewriting rewriting;
    struct formula made;
    struct facts *facts;
    bool has_changed;
};

static bool is_product(const struct node *node)
{
    return node->kind == NODE_FUNCTION &&
           (node->function == FUNCTION_MULTIPLY || node->function == FUNCTION_DIVIDE ||
            node->function == FUNCTION_NEGATE);
}

// There is always room for one more node.
static vke_status make_room(struct rewriter *rewriter)
{
    TRY(ARENA_GROW(rewriter->arena, rewriter->facts, rewriter->made.count));
    return ARENA_GROW(rewriter->arena, rewriter->made.nodes, rewriter->made.count);
}

static vke_status add(struct rewriter *rewriter, struct node node, int *index)
{
    const struct problem *problem = rewriter->problem;
    struct facts facts = {0};
    if (node.kind == NODE_OPERAND)
        TRY(problem_read_labels(rewriter->arena, &problem->operands[node.slot], false,
                                &facts.labels));
    if (node.kind == NODE_INDEX || node.kind == NODE_RANDOM)
        TRY(problem_read_labels(rewriter->arena, &problem->positions[node.slot], false,
                                &facts.labels));
    for (int place = 0; place < node.argument_count; place++) {
        const struct facts *argument = &rewriter->facts[node.arguments[place]];
        TRY(labels_union(rewriter->arena, facts.labels, argument->labels, &facts.labels));
        TRY(labels_union(rewriter->arena, facts.folded, argument->folded, &facts.folded));
        facts.has_product_sum |= is_product(&node) && argument->has_product_sum &&
                                 (place == 0 || node.function != FUNCTION_DIVIDE);
        facts.widest = (int)larger(facts.widest, argument->widest);
        facts.widest_source = (int)larger(facts.widest_source, argument->widest_source);
    }
    TRY(labels_union(rewriter->arena, facts.folded, node.folded, &facts.folded));
    if (node.kind == NODE_REDUCTION &&
        reductions[node.reduction].distributes_over == FUNCTION_MULTIPLY)
        facts.has_product_sum = facts.widest < facts.labels.count;
    if (node.kind == NODE_REDUCTION && !reduction_keeps_labels(&reductions[node.reduction]))
        TRY(labels_without(rewriter->arena, facts.labels, node.folded, &facts.labels));
    if (node.kind == NODE_REDUCTION && reductions[node.reduction].order != ORDER_NONE) {
        struct label_set onto = {NULL, 1};
        TRY(ARENA_COPY(rewriter->arena, onto.labels, &node.onto, 1));
        TRY(labels_union(rewriter->arena, facts.labels, onto, &facts.labels));
    }
    if (!is_product(&node))
        facts.widest = facts.labels.count;
    if (node.kind != NODE_FUNCTION && node.kind != NODE_WHOLE_POWER)
        facts.widest_source = facts.labels.count;
    *index = rewriter->made.count++;
    rewriter->facts[*index] = facts;
    rewriter->made.nodes[*index] = node;
    return make_room(rewriter);
}

// A way from a reduction's argument down to one of its terms: the argument to take at each node.
struct way {
    int length, places[MAX_NODES];
    int term;
    struct label_set beside; // the labels of the other terms
};

struct search {
    enum function_id joint;
    const struct node *reduction;
    bool (*wants)(const struct rewriter *rewriter, const struct search *search,
                  const struct way *way);
    bool is_found;
};

// Only the dividend of a quotient is a term.
static int count_branches(const struct node *node, const struct search *search)
{
    if (node->kind != NODE_FUNCTION || node->type != search->reduction->type)
        return 0;
    if (node->function == search->joint)
        return 2;
    return search->joint == FUNCTION_MULTIPLY && is_product(node);
}

// Finds the first term that the search wants.
static vke_status find_term(struct rewriter *rewriter, struct search *search, struct way *way)
{
    const struct node node = rewriter->made.nodes[way->term];
    struct label_set beside = way->beside;
    int branches = node.is_one_term && way->length > 0 ? 0 : count_branches(&node, search);
    search->is_found = branches == 0 && node.type == search->reduction->type &&
                       search->wants(rewriter, search, way);
    if (way->length == MAX_NODES)
        return VKE_OK;
    for (int place = 0, length = way->length; !search->is_found && place < branches; place++) {
        way->places[length] = place;
        way->length = length + 1;
        way->term = node.arguments[place];
        way->beside = beside;
        if (node.argument_count == 2)
            TRY(labels_union(rewriter->arena, beside,
                             rewriter->facts[node.arguments[1 - place]].labels, &way->beside));
        TRY(find_term(rewriter, search, way));
    }
    return VKE_OK;
}

// Replaces `*index` by a copy with `term` at the end of the way, from its step `first` on.
static vke_status replace_term(struct rewriter *rewriter, const struct way *way, int first,
                               int term, int *index)
{
    if (first == way->length) {
        *index = term;
        return VKE_OK;
    }
    struct node node = rewriter->made.nodes[*index];
    node.is_one_term = false;
    TRY(replace_term(rewriter, way, first + 1, term, &node.arguments[way->places[first]]));
    return add(rewriter, node, index);
}

// A reduction like the search's, over labels that nothing beside it has.
static bool is_joinable(const struct rewriter *rewriter, const struct search *search,
                        const struct way *way)
{
    const struct node *inner = &rewriter->made.nodes[way->term], *outer = search->reduction;
    bool are_sums = reductions[inner->reduction].distributes_over == FUNCTION_MULTIPLY &&
                    search->joint == FUNCTION_MULTIPLY;
    return inner->kind == NODE_REDUCTION && inner->folded.count > 0 &&
           (are_sums || inner->reduction == outer->reduction) &&
           !labels_meet(inner->folded, way->beside) && !labels_meet(inner->folded, outer->folded);
}

// Replaces `*index` by its quotient or its product with the size of some labels.
static vke_status scale(struct rewriter *rewriter, enum function_id function,
                        struct label_set labels, int *index)
{
    struct node node = {NODE_FUNCTION, rewriter->made.nodes[*index].type, function,
                        .argument_count = 2, .arguments = {*index}};
    struct number size = {labels_size(labels, rewriter->problem->extents)};
    TRY(add(rewriter, (struct node){NODE_CONSTANT, node.type, .number = size}, &node.arguments[1]));
    return add(rewriter, node, index);
}

// sum[k](sum[j](a * b) * c) becomes sum[jk](a * b * c).
static vke_status add_joined(struct rewriter *rewriter, struct node node, int *index)
{
    struct search search = {reductions[node.reduction].distributes_over, &node, is_joinable};
    struct way *way = NULL;
    struct label_set averaged =
        node.reduction == REDUCTION_MEAN ? node.folded : (struct label_set){0};
    TRY(ARENA_NEW(rewriter->arena, way, 1));
    do {
        *way = (struct way){.term = node.arguments[0]};
        TRY(find_term(rewriter, &search, way));
        if (!search.is_found)
            break;
        struct node inner = rewriter->made.nodes[way->term];
        // The inner sum's parentheses hold a scaled operand together, as any others would.
        int body = inner.arguments[0];
        struct node held = rewriter->made.nodes[body];
        held.is_one_term |=
            is_product(&held) && rewriter->facts[body].widest == rewriter->facts[body].labels.count;
        TRY(add(rewriter, held, &body));
        TRY(replace_term(rewriter, way, 0, body, &node.arguments[0]));
        TRY(labels_union(rewriter->arena, node.folded, inner.folded, &node.folded));
        if (inner.reduction == REDUCTION_MEAN)
            TRY(labels_union(rewriter->arena, averaged, inner.folded, &averaged));
        node.reduction = node.reduction == REDUCTION_MEAN ? REDUCTION_SUM : node.reduction;
        rewriter->has_changed = true;
    } while (true);
    TRY(add(rewriter, node, index));
    return node.reduction != REDUCTION_MEAN && averaged.count > 0
               ? scale(rewriter, FUNCTION_DIVIDE, averaged, index)
               : VKE_OK;
}

struct addends {
    int count;
    int full, partial;    // that have all labels of the sum, and that have only some
    bool is_full_rounded; // the last of the former is a product, a quotient or a power
    bool has_contraction; // a product that no factor has all the labels of
    int full_sums;        // those of the full ones that have a sum of such a product as a factor
};

static void count_addends(const struct rewriter *rewriter, int index, enum value_type type,
                          int labels, struct addends *addends)
{
    const struct node *node = &rewriter->made.nodes[index];
    const struct facts *facts = &rewriter->facts[index];
    if (is_sum_or_difference(node) && node->type == type) {
        count_addends(rewriter, node->arguments[0], type, labels, addends);
        count_addends(rewriter, node->arguments[1], type, labels, addends);
        return;
    }
    addends->count += node->type == type ? 1 : MAX_ADDENDS + 1;
    while (node->kind == NODE_FUNCTION && node->function == FUNCTION_NEGATE)
        node = &rewriter->made.nodes[node->arguments[0]];
    if (facts->labels.count == labels) {
        addends->full++;
        addends->full_sums += facts->has_product_sum;
        addends->is_full_rounded = is_product(node) || node->kind == NODE_WHOLE_POWER;
    }
    addends->partial += facts->labels.count > 0 && facts->labels.count < labels;
    addends->has_contraction |= facts->widest < facts->labels.count;
}

// Whether the sum is of contractions that are summed already, and of biases. A residual such as
// `sum(a * b) - c` is not, nor is one less its own mean, as those are meant to cancel.
static bool adds_bias(const struct facts *sum, const struct addends *addends,
                      struct label_set folded)
{
    bool is_centred = labels_meet(folded, sum->folded);
    return addends->full > 0 && addends->full_sums == addends->full && !is_centred;
}

// A sum with a contraction in it, beside nothing that needs all the same labels. A function of
// pairs is one too, once it is rid of an addend that need not go through all the pairs, as the
// logarithms of the scales in a likelihood need not. Addends that might cancel exactly, as
// `maximum(a, b) - b` or two small ones might, stay together.
static bool is_worth_distributing(const struct rewriter *rewriter, const struct search *search,
                                  const struct way *way)
{
    const struct facts *sum = &rewriter->facts[way->term];
    int all_labels = rewriter->facts[search->reduction->arguments[0]].labels.count;
    struct addends addends = {0};
    count_addends(rewriter, way->term, search->reduction->type, sum->labels.count, &addends);
    bool frees_pairs = addends.full == 1 && addends.is_full_rounded && addends.partial == 1 &&
                       sum->widest_source < sum->labels.count && sum->labels.count == all_labels;
    bool opens = rewriter->rewriting == REWRITING_OPENS &&
                 adds_bias(sum, &addends, search->reduction->folded);
    return addends.count > 1 && addends.count <= MAX_ADDENDS &&
           (addends.has_contraction || frees_pairs || opens) && way->beside.count < all_labels;
}

static vke_status add_reduction(struct rewriter *rewriter, struct node node, int *index)
{
    // Wrapping integers do not keep their order under addition.
    enum function_id joint = reductions[node.reduction].distributes_over;
    bool is_integer = node.type == TYPE_I32 || node.type == TYPE_I64;
    if (rewriter->rewriting >= REWRITING_JOINS && joint != FUNCTION_NONE &&
        !(is_integer && joint == FUNCTION_ADD))
        return add_joined(rewriter, node, index);
    return add(rewriter, node, index);
}

// Replaces `*index`, a sum at the end of the way, by the same sum of the addends' reductions.
static vke_status distribute(struct rewriter *rewriter, struct node reduction,
                             const struct way *way, int *index)
{
    struct node node = rewriter->made.nodes[*index];
    if (!is_sum_or_difference(&node)) {
        TRY(replace_term(rewriter, way, 0, *index, &reduction.arguments[0]));
        return add_reduction(rewriter, reduction, index);
    }
    node.is_one_term = false;
    for (int place = 0; place < 2; place++)
        TRY(distribute(rewriter, reduction, way, &node.arguments[place]));
    return add(rewriter, node, index);
}

// sum(a * b + c * d) becomes sum(a * b) + sum(c * d).
static vke_status rewrite_reduction(struct rewriter *rewriter, struct node node, int *index)
{
    struct search search = {FUNCTION_MULTIPLY, &node, is_worth_distributing};
    struct way *way = NULL;
    TRY(ARENA_NEW(rewriter->arena, way, 1));
    way->term = node.arguments[0];
    if (reductions[node.reduction].distributes_over == FUNCTION_MULTIPLY && node.folded.count > 0)
        TRY(find_term(rewriter, &search, way));
    if (!search.is_found)
        return add_reduction(rewriter, node, index);
    rewriter->has_changed = true;
    *index = way->term;
    return distribute(rewriter, node, way, index);
}
// NOLINTEND(misc-no-recursion)

// Whether it stays within MAX_NODES when each node is counted once for each use.
static bool is_short(const struct formula *formula)
{
    int sizes[MAX_NODES];
    bool fits = formula->count <= MAX_NODES;
    for (int index = 0; fits && index < formula->count; index++) {
        sizes[index] = 1;
        for (int place = 0; place < formula->nodes[index].argument_count; place++)
            sizes[index] += sizes[formula->nodes[index].arguments[place]];
        fits = sizes[index] <= MAX_NODES;
    }
    return fits;
}

vke_status rewrite_formula(struct arena *arena, const struct problem *problem,
                           enum rewriting rewriting, struct formula *formula)
{
    const struct formula given = *formula = problem->formula;
    bool is_open =
        rewriting != REWRITING_NONE && is_short(&given) && !problem_has_empty_label(problem);
    for (int index = 0; is_open && index < given.count; index++)
        is_open = given.nodes[index].kind != NODE_ALL_OPERANDS;
    if (!is_open)
        return VKE_OK;
    struct rewriter rewriter = {arena, problem, rewriting};
    int moved[MAX_NODES];
    TRY(make_room(&rewriter));
    for (int index = 0; index < given.count; index++) {
        struct node node = given.nodes[index];
        for (int place = 0; place < node.argument_count; place++)
            node.arguments[place] = moved[node.arguments[place]];
        TRY(node.kind == NODE_REDUCTION ? rewrite_reduction(&rewriter, node, &moved[index])
                                        : add(&rewriter, node, &moved[index]));
    }
    if (rewriter.has_changed)
        *formula = rewriter.made;
    return VKE_OK;
}
