// Works out which labels each part of a formula carries and each reduction folds, and refuses what
// is likely a slip.
#include "einsum/spec/binder.h"
#include "runtime/numbers.h"

#include <inttypes.h>

struct carried {
    struct label_set labels;
    bool has_ellipsis;  // which may stand for no axes at all
    bool has_open_draw; // a draw without brackets, which varies along whatever is folded around it
    int widest_term;    // the most labels that one term of this product or sum has
    int own_label;      // of an index(), whose `slot` later names its positions, or of a topk
};

struct checker {
    struct binder *binder;
    struct carried *carried; // by each node
    struct carried output, all_operands;
    int reduction_count;
};

static vke_status carried_by_output(const struct binder *binder, struct carried *carried)
{
    struct problem_tensor whole = *binder->result;
    whole.bracket_count = 0;
    term_named_rank(binder->output, &carried->has_ellipsis);
    return problem_read_labels(binder->arena, &whole, true, &carried->labels);
}

static vke_status carried_by_operand(const struct binder *binder, int operand,
                                     struct carried *carried)
{
    carried->has_ellipsis = binder->reads_ellipsis[operand];
    return problem_read_labels(binder->arena, &binder->problem->operands[operand], true,
                               &carried->labels);
}

// Those that are no indices. The others' labels count as used all the same.
static vke_status carried_by_all(const struct binder *binder, struct carried *carried)
{
    int *labels = NULL, count = 0;
    for (int operand = 0; operand < binder->problem->operand_count; operand++) {
        struct carried own = {0};
        bool is_index = binder->problem->operands[operand].is_index;
        TRY(carried_by_operand(binder, operand, &own));
        carried->has_ellipsis |= own.has_ellipsis && !is_index;
        for (int index = 0; index < own.labels.count; index++) {
            binder->is_used[own.labels.labels[index]] = true;
            if (is_index)
                continue;
            TRY(ARENA_GROW(binder->arena, labels, count));
            labels[count++] = own.labels.labels[index];
        }
    }
    carried->labels = labels_from(labels, count);
    return VKE_OK;
}

static vke_status resolve_name(struct checker *checker, int name, struct span span, int *label)
{
    if ((*label = labels_find(checker->binder->names, name)) < 0)
        return fail_at(VKE_ERROR_SPEC, span,
                       "label %s is in no input, not in the output, and has no size",
                       quote_name(checker->binder->spec, name).text);
    checker->binder->is_used[*label] = true;
    return VKE_OK;
}

// Turns the names in a node's brackets into labels, in the same order. `...` stands for those of
// the ellipsis that are `among` some labels, or for all of them if that is null.
static vke_status resolve_brackets(struct checker *checker, struct node *node,
                                   const struct label_set *among, struct carried *named)
{
    const struct binder *binder = checker->binder;
    int *labels = NULL, *sorted = NULL, count = 0;
    TRY(ARENA_NEW(binder->arena, labels, node->folded.count + binder->ellipsis_rank));
    for (int index = 0; index < node->folded.count; index++) {
        if (node->folded.labels[index] != NAME_ELLIPSIS) {
            TRY(resolve_name(checker, node->folded.labels[index], node->span, &labels[count++]));
            continue;
        }
        named->has_ellipsis = true;
        for (int label = binder->names.count; label < binder->names.count + binder->ellipsis_rank;
             label++)
            if (!among || labels_contain(*among, label))
                labels[count++] = label;
    }
    node->folded = (struct label_set){labels, count};
    TRY(ARENA_COPY(binder->arena, sorted, labels, count));
    named->labels = labels_from(sorted, count);
    return VKE_OK;
}

static vke_status fold_what_is_named(struct checker *checker, struct node *node,
                                     struct carried *carried)
{
    const struct binder *binder = checker->binder;
    const struct reduction *row = &reductions[node->reduction];
    struct carried named = {0};
    bool lacks_ellipsis = !carried->has_ellipsis;
    TRY(resolve_brackets(checker, node, lacks_ellipsis ? NULL : &carried->labels, &named));
    node->folded = named.labels;
    if (named.has_ellipsis)
        carried->has_ellipsis = reduction_keeps_labels(row);
    if (carried->has_open_draw)
        return labels_union(binder->arena, carried->labels, named.labels, &carried->labels);
    if (named.has_ellipsis && lacks_ellipsis)
        return fail_at(VKE_ERROR_SPEC, node->span, "%s is to fold '...', which its argument lacks",
                       row->name);
    for (int index = 0; index < named.labels.count; index++)
        if (!labels_contain(carried->labels, named.labels.labels[index]))
            return fail_at(VKE_ERROR_SPEC, node->span, "%s is to fold %s, which its argument lacks",
                           row->name, describe_label(binder, named.labels.labels[index]).text);
    return VKE_OK;
}

static bool scatters(const struct checker *checker, const struct node *node)
{
    return checker->binder->result->bracket_count > 0 &&
           node == formula_root(&checker->binder->problem->formula);
}

static vke_status fold_what_output_lacks(struct checker *checker, struct node *node,
                                         struct carried *carried)
{
    const struct reduction *row = &reductions[node->reduction];
    TRY(labels_without(checker->binder->arena, carried->labels, checker->output.labels,
                       &node->folded));
    bool folds_ellipsis = carried->has_ellipsis && !checker->output.has_ellipsis;
    bool is_all =
        node == formula_root(&checker->binder->problem->formula) && checker->reduction_count == 1;
    // A softmax over nothing is 1 everywhere, which nobody means.
    if (node->folded.count == 0 && !folds_ellipsis && (!is_all || reduction_keeps_labels(row)) &&
        !scatters(checker, node))
        return fail_at(
            VKE_ERROR_SPEC, node->span,
            "%s has nothing to fold, as the output has every label of its argument: name "
            "the labels, as in %s[j](...)",
            row->name, row->name);
    carried->has_ellipsis &= !folds_ellipsis || reduction_keeps_labels(row);
    return VKE_OK;
}

// For a reduction that goes by the positions along its label.
static vke_status check_one_label(const struct binder *binder, const struct node *node)
{
    const struct reduction *row = &reductions[node->reduction];
    const char *name = row->name;
    if (node->folded.count != 1)
        return fail_at(VKE_ERROR_SPEC, node->span, "%s %s exactly one label, but here it has %d",
                       name, reduction_keeps_labels(row) ? "runs along" : "folds",
                       node->folded.count);
    int64_t extent = binder->extents[node->folded.labels[0]];
    struct quoted label = describe_label(binder, node->folded.labels[0]);
    if (extent == 0 && row->order == ORDER_NONE)
        return fail_at(VKE_ERROR_SHAPE, node->span, "%s has no answer, as %s is empty", name,
                       label.text);
    if (extent > UINT32_MAX && row->form == FORM_RANKED)
        return fail_at(VKE_ERROR_LIMIT, node->span,
                       "%s is %" PRId64 ", beyond the limit of 2^32 - 1 for %s", label.text, extent,
                       name);
    return VKE_OK;
}

// Gives topk the label that its elements lie along. `carried` has lost the folded one.
static vke_status check_onto(struct checker *checker, struct node *node, struct carried *carried)
{
    const struct binder *binder = checker->binder;
    const char *name = reductions[node->reduction].name;
    TRY(resolve_name(checker, node->onto, node->span, &node->onto));
    struct quoted onto = describe_label(binder, node->onto);
    int folded = node->folded.labels[0];
    if (labels_contain(carried->labels, node->onto))
        return fail_at(VKE_ERROR_SPEC, node->span,
                       "%s is to lay its elements along %s, which its argument has already", name,
                       onto.text);
    if (binder->extents[node->onto] > binder->extents[folded])
        return fail_at(VKE_ERROR_SHAPE, node->span,
                       "%s cannot take %" PRId64 " elements along %s, as %s has only %" PRId64,
                       name, binder->extents[node->onto], onto.text,
                       describe_label(binder, folded).text, binder->extents[folded]);
    carried->own_label = node->onto;
    return labels_union(binder->arena, carried->labels, (struct label_set){&carried->own_label, 1},
                        &carried->labels);
}

// A scatter also folds those labels of its brackets that the output lacks, whether named or not.
static vke_status check_reduction(struct checker *checker, struct node *node,
                                  struct carried *carried)
{
    struct binder *binder = checker->binder;
    const struct reduction *row = &reductions[node->reduction];
    struct label_set scattered = {0};
    if (scatters(checker, node)) {
        TRY(bind_scattered_labels(binder, carried->labels, &scattered));
        TRY(labels_union(binder->arena, carried->labels, scattered, &carried->labels));
        TRY(labels_without(binder->arena, scattered, checker->output.labels, &scattered));
    }
    TRY(node->folded.labels ? fold_what_is_named(checker, node, carried)
                            : fold_what_output_lacks(checker, node, carried));
    if (scattered.count > 0)
        TRY(labels_union(binder->arena, node->folded, scattered, &node->folded));
    if (row->form == FORM_RANKED || row->order != ORDER_NONE)
        TRY(check_one_label(binder, node));
    if (row->order != ORDER_NONE && !row->descends)
        node->onto = node->folded.labels[0];
    if (reduction_keeps_labels(row))
        return VKE_OK;
    TRY(labels_without(binder->arena, carried->labels, node->folded, &carried->labels));
    return row->descends ? check_onto(checker, node, carried) : VKE_OK;
}

// The output's labels, but for those that only come to be around the draw: a topk's and a
// scatter's.
static vke_status carried_by_open_draw(const struct checker *checker, int draw,
                                       struct carried *carried)
{
    const struct binder *binder = checker->binder;
    const struct formula *formula = &binder->problem->formula;
    int *later = NULL, count = 0;
    TRY(ARENA_NEW(binder->arena, later, binder->result->bracket_count + FORMULA_MAX_DEPTH));
    for (; count < binder->result->bracket_count; count++)
        later[count] = binder->result->brackets[count].label;
    for (int inner = draw, index = draw + 1; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        for (int place = 0; place < node->argument_count; place++)
            inner = node->arguments[place] == inner ? index : inner;
        if (inner == index && node->kind == NODE_REDUCTION && reductions[node->reduction].descends)
            later[count++] = labels_find(binder->names, node->onto);
    }
    *carried = (struct carried){.has_ellipsis = checker->output.has_ellipsis, true};
    return labels_without(binder->arena, checker->output.labels, labels_from(later, count),
                          &carried->labels);
}

static vke_status check_node(struct checker *checker, struct node *node, struct carried *carried)
{
    const struct binder *binder = checker->binder;
    for (int place = 0; place < node->argument_count; place++) {
        const struct carried *argument = &checker->carried[node->arguments[place]];
        TRY(labels_union(binder->arena, carried->labels, argument->labels, &carried->labels));
        carried->has_ellipsis |= argument->has_ellipsis;
        carried->has_open_draw |= argument->has_open_draw;
    }
    if (node->kind == NODE_INDEX || node->kind == NODE_SIZE)
        TRY(resolve_name(checker, node->slot, node->span, &node->slot));
    if (node->kind == NODE_INDEX)
        *carried = (struct carried){{&carried->own_label, 1}, .own_label = node->slot};
    else if (node->kind == NODE_RANDOM && node->folded.labels)
        TRY(resolve_brackets(checker, node, NULL, carried));
    else if (node->kind == NODE_RANDOM)
        TRY(carried_by_open_draw(checker, (int)(node - binder->problem->formula.nodes), carried));
    else if (node->kind == NODE_ALL_OPERANDS)
        *carried = checker->all_operands;
    else if (node->kind == NODE_OPERAND)
        TRY(carried_by_operand(binder, node->slot, carried));
    return node->kind == NODE_REDUCTION || scatters(checker, node)
               ? check_reduction(checker, node, carried)
               : VKE_OK;
}

static enum function_id joint_of(const struct node *node)
{
    bool is_product = node->function == FUNCTION_MULTIPLY || node->function == FUNCTION_DIVIDE ||
                      node->function == FUNCTION_NEGATE;
    return is_product                       ? FUNCTION_MULTIPLY
           : node->function == FUNCTION_ADD ? FUNCTION_ADD
                                            : FUNCTION_NONE;
}

// Parentheses hold a product together if it only scales one of its factors, and likewise a sum. Any
// other may be far larger than its terms, and is for the planner to order.
static void check_parentheses(struct checker *checker, int index)
{
    struct node *nodes = checker->binder->problem->formula.nodes, *node = &nodes[index];
    struct carried *own = &checker->carried[index];
    for (int place = 0; joint_of(node) && place < node->argument_count; place++) {
        const struct carried *argument = &checker->carried[node->arguments[place]];
        bool continues = joint_of(&nodes[node->arguments[place]]) == joint_of(node);
        own->widest_term = (int)larger(own->widest_term,
                                       continues ? argument->widest_term : argument->labels.count);
    }
    node->is_one_term &= node->kind == NODE_FUNCTION && own->widest_term == own->labels.count;
}

// Where the subscripts first have a label, or else the formula's root.
static struct span span_of_label(const struct binder *binder, int label)
{
    int name = label < binder->names.count ? binder->names.labels[label] : NAME_ELLIPSIS;
    for (int operand = 0; operand < binder->spec->input_count; operand++) {
        const struct term *term = &binder->spec->inputs[operand];
        for (int index = 0; index < term->count; index++)
            if (term->subscripts[index].name == name)
                return subscript_span(&term->subscripts[index]);
        const struct problem_tensor *tensor = &binder->problem->operands[operand];
        for (int number = 0; number < tensor->bracket_count; number++)
            if (labels_contain(tensor->brackets[number].labels, label))
                return tensor->brackets[number].span;
    }
    return formula_root(&binder->problem->formula)->span;
}

static vke_status check_nothing_is_left(const struct checker *checker)
{
    const struct binder *binder = checker->binder;
    struct label_set left = checker->carried[binder->problem->formula.count - 1].labels;
    TRY(labels_without(binder->arena, left, checker->output.labels, &left));
    if (left.count > 0)
        return fail_at(VKE_ERROR_SPEC, span_of_label(binder, left.labels[0]),
                       "%s is neither folded nor in the output: put it in the output, or under a "
                       "reduction such as sum(...)",
                       describe_label(binder, left.labels[0]).text);
    for (int index = 0; index < checker->output.labels.count; index++)
        binder->is_used[checker->output.labels.labels[index]] = true;
    bool is_last = binder->output == &binder->spec->outputs[binder->spec->output_count - 1];
    for (int index = 0; is_last && index < binder->spec->size_count; index++) {
        int label = labels_find(binder->names, binder->spec->sizes[index].name);
        if (!binder->is_used[label])
            return fail_at(VKE_ERROR_SPEC, binder->spec->sizes[index].span,
                           "%s is given a size, but nothing uses it",
                           describe_label(binder, label).text);
    }
    return VKE_OK;
}

vke_status bind_formula_labels(struct binder *binder)
{
    const struct problem *problem = binder->problem;
    struct checker checker = {binder};
    TRY(ARENA_NEW(binder->arena, checker.carried, problem->formula.count));
    TRY(carried_by_output(binder, &checker.output));
    TRY(carried_by_all(binder, &checker.all_operands));
    for (int index = 0; index < problem->formula.count; index++)
        checker.reduction_count += problem->formula.nodes[index].kind == NODE_REDUCTION;
    for (int index = 0; index < problem->formula.count; index++) {
        TRY(check_node(&checker, &problem->formula.nodes[index], &checker.carried[index]));
        check_parentheses(&checker, index);
    }
    return check_nothing_is_left(&checker);
}
