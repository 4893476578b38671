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
    int own_label;      // of an index(), whose `slot` later names its positions
};

struct checker {
    struct binder *binder;
    struct carried *carried; // by each node
    struct carried output, all_operands;
    int reduction_count;
};

static vke_status carried_by(const struct binder *binder, const struct problem_tensor *tensors,
                             const struct term *terms, int count, struct carried *carried)
{
    int *labels = NULL, label_count = 0;
    for (int index = 0; index < count; index++)
        label_count += tensors[index].axis_count;
    TRY(ARENA_NEW(binder->arena, labels, label_count));
    label_count = 0;
    for (int index = 0; index < count; index++) {
        term_named_rank(&terms[index], &carried->has_ellipsis);
        for (int axis = 0; axis < tensors[index].axis_count; axis++)
            labels[label_count++] = tensors[index].axes[axis].label;
    }
    carried->labels = labels_from(labels, label_count);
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
        for (int label = binder->names.count; label < binder->problem->label_count; label++)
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
        carried->has_ellipsis = row->form == FORM_NORMALISED;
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
    if (node->folded.count == 0 && !folds_ellipsis && (!is_all || row->form == FORM_NORMALISED))
        return fail_at(
            VKE_ERROR_SPEC, node->span,
            "%s has nothing to fold, as the output has every label of its argument: name "
            "the labels, as in %s[j](...)",
            row->name, row->name);
    carried->has_ellipsis &= !folds_ellipsis || row->form == FORM_NORMALISED;
    return VKE_OK;
}

static vke_status check_ranked(const struct binder *binder, const struct node *node)
{
    const char *name = reductions[node->reduction].name;
    if (node->folded.count != 1)
        return fail_at(VKE_ERROR_SPEC, node->span, "%s folds exactly one label, but here it has %d",
                       name, node->folded.count);
    int64_t extent = binder->extents[node->folded.labels[0]];
    struct quoted label = describe_label(binder, node->folded.labels[0]);
    if (extent == 0)
        return fail_at(VKE_ERROR_SHAPE, node->span, "%s has no answer, as %s is empty", name,
                       label.text);
    if (extent > UINT32_MAX)
        return fail_at(VKE_ERROR_LIMIT, node->span,
                       "%s is %" PRId64 ", beyond the limit of 2^32 - 1 for %s", label.text, extent,
                       name);
    return VKE_OK;
}

static vke_status check_reduction(struct checker *checker, struct node *node,
                                  struct carried *carried)
{
    enum reduction_form form = reductions[node->reduction].form;
    TRY(node->folded.labels ? fold_what_is_named(checker, node, carried)
                            : fold_what_output_lacks(checker, node, carried));
    if (form == FORM_RANKED)
        TRY(check_ranked(checker->binder, node));
    if (form == FORM_NORMALISED)
        return VKE_OK;
    return labels_without(checker->binder->arena, carried->labels, node->folded, &carried->labels);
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
        return resolve_brackets(checker, node, NULL, carried);
    else if (node->kind == NODE_RANDOM)
        *carried = (struct carried){checker->output.labels, checker->output.has_ellipsis, true};
    else if (node->kind == NODE_ALL_OPERANDS)
        *carried = checker->all_operands;
    else if (node->kind == NODE_OPERAND)
        return carried_by(binder, &binder->problem->operands[node->slot],
                          &binder->spec->inputs[node->slot], 1, carried);
    return node->kind == NODE_REDUCTION ? check_reduction(checker, node, carried) : VKE_OK;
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
        if (!binder->is_used[label] && !labels_contain(checker->all_operands.labels, label))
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
    TRY(carried_by(binder, binder->result, binder->output, 1, &checker.output));
    TRY(carried_by(binder, problem->operands, binder->spec->inputs, problem->operand_count,
                   &checker.all_operands));
    for (int index = 0; index < problem->formula.count; index++)
        checker.reduction_count += problem->formula.nodes[index].kind == NODE_REDUCTION;
    for (int index = 0; index < problem->formula.count; index++) {
        TRY(check_node(&checker, &problem->formula.nodes[index], &checker.carried[index]));
        check_parentheses(&checker, index);
    }
    return check_nothing_is_left(&checker);
}
