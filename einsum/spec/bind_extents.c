// Numbers the labels, and settles their extents from shapes, given sizes and groups.
#include "einsum/spec/binder.h"
#include "runtime/numbers.h"

#include <inttypes.h>

enum { FROM_GIVEN_SIZE = -1 };

struct label_facts {
    int source;    // the operand that its extent came from
    int last_user; // the last operand seen to have it, plus one, and the extent there
    int64_t last_extent;
    bool is_rigid; // it is in a group, and does not broadcast
};

struct solver {
    struct binder *binder;
    struct label_facts *facts;
};

static void collect_names(const struct term *term, int *names, int *count)
{
    for (int index = 0; index < term->count; index++)
        if (term->subscripts[index].name >= 0)
            names[(*count)++] = term->subscripts[index].name;
    for (int number = 0; number < term->bracket_count; number++)
        for (int index = 0; index < term->brackets[number].factor_count; index++)
            names[(*count)++] = term->brackets[number].factors[index].label;
}

static int most_names(const struct term *term)
{
    int count = term->count;
    for (int number = 0; number < term->bracket_count; number++)
        count += term->brackets[number].factor_count;
    return count;
}

static vke_status number_labels(struct binder *binder)
{
    const struct spec *spec = binder->spec;
    int room = spec->size_count, count = 0, *names = NULL;
    for (int output = 0; output < spec->output_count; output++)
        room += most_names(&spec->outputs[output]);
    for (int operand = 0; operand < spec->input_count; operand++)
        room += most_names(&spec->inputs[operand]);
    TRY(ARENA_NEW(binder->arena, names, room));
    for (int operand = 0; operand < spec->input_count; operand++)
        collect_names(&spec->inputs[operand], names, &count);
    for (int output = 0; output < spec->output_count; output++)
        collect_names(&spec->outputs[output], names, &count);
    for (int index = 0; index < spec->size_count; index++)
        names[count++] = spec->sizes[index].name;
    binder->names = labels_from(names, count);
    return VKE_OK;
}

static vke_status check_ranks(struct binder *binder)
{
    for (int operand = 0; operand < binder->spec->input_count; operand++) {
        const struct term *term = &binder->spec->inputs[operand];
        bool has_ellipsis = false;
        int named = term_named_rank(term, &has_ellipsis),
            rank = binder->request.operands[operand].rank;
        if (rank < named || (rank > named && !has_ellipsis))
            return fail_at(VKE_ERROR_SHAPE, term->span,
                           "operand %d has %d %s, but its subscripts name %s%d", operand, rank,
                           rank == 1 ? "axis" : "axes", has_ellipsis ? "at least " : "", named);
        binder->ellipsis_rank = (int)larger(binder->ellipsis_rank, rank - named);
    }
    return VKE_OK;
}

static vke_status learn_extent(struct solver *solver, int operand, int label, int64_t extent,
                               struct span span)
{
    struct label_facts *facts = &solver->facts[label];
    int64_t *known = &solver->binder->extents[label];
    if (facts->last_user == operand + 1 && facts->last_extent != extent)
        return fail_at(
            VKE_ERROR_SHAPE, span,
            "%s is repeated in operand %d with different sizes, %" PRId64 " and %" PRId64,
            describe_label(solver->binder, label).text, operand, facts->last_extent, extent);
    facts->last_user = operand + 1;
    facts->last_extent = extent;

    if (*known < 0 || (*known == 1 && !facts->is_rigid)) {
        *known = extent;
        facts->source = operand;
    } else if (extent != *known && (extent != 1 || facts->is_rigid)) {
        return fail_at(
            VKE_ERROR_SHAPE, span,
            "%s is %" PRId64 " in operand %d but %" PRId64 " in operand %d%s",
            describe_label(solver->binder, label).text, *known, facts->source, extent, operand,
            extent == 1 || *known == 1 ? ", and a label of a group does not broadcast" : "");
    }
    return VKE_OK;
}

static vke_status learn_from_operand(struct solver *solver, int operand)
{
    const struct binder *binder = solver->binder;
    const struct term *term = &binder->spec->inputs[operand];
    const struct layout *layout = &binder->request.operands[operand];
    for (int index = 0, axis = 0; index < term->count;
         index += 1 + term->subscripts[index].group_size) {
        const struct subscript *subscript = &term->subscripts[index];
        struct span span = subscript_span(subscript);
        if (subscript->name == NAME_ELLIPSIS) {
            int end = binder->names.count + binder->ellipsis_rank;
            for (int label = end - (layout->rank - term_named_rank(term, NULL)); label < end;
                 label++)
                TRY(learn_extent(solver, operand, label, layout->shape[axis++], span));
            continue;
        }
        int64_t extent = layout->shape[axis++];
        if (subscript->name == NAME_UNIT && extent != 1)
            return fail_at(VKE_ERROR_SHAPE, span,
                           "%s is an axis of size 1, but axis %d of operand %d is %" PRId64,
                           binder->spec->vocabulary.text ? "this" : "a lone dot", axis - 1, operand,
                           extent);
        if (subscript->name >= 0)
            TRY(learn_extent(solver, operand, labels_find(binder->names, subscript->name), extent,
                             span));
    }
    return VKE_OK;
}

static vke_status learn_given_size(struct solver *solver, const struct given_size *given)
{
    struct binder *binder = solver->binder;
    int label = labels_find(binder->names, given->name);
    int64_t known = binder->extents[label];
    if (known < 0) {
        binder->extents[label] = given->size;
        solver->facts[label].source = FROM_GIVEN_SIZE;
    } else if (known != given->size && solver->facts[label].source == FROM_GIVEN_SIZE) {
        return fail_at(VKE_ERROR_SPEC, given->span,
                       "%s is given two sizes, %" PRId64 " and %" PRId64,
                       describe_label(binder, label).text, known, given->size);
    } else if (known != given->size) {
        return fail_at(VKE_ERROR_SHAPE, given->span,
                       "%s is %" PRId64 " in operand %d, but is given the size %" PRId64,
                       describe_label(binder, label).text, known, solver->facts[label].source,
                       given->size);
    }
    return VKE_OK;
}

static vke_status check_has_size(const struct binder *binder, int name, struct span span,
                                 const char *cause)
{
    int label = labels_find(binder->names, name);
    if (label < 0 || binder->extents[label] >= 0)
        return VKE_OK;
    return fail_at(VKE_ERROR_SPEC, span, "%s %s, so it needs a size, in the form '; u=3'",
                   describe_label(binder, label).text, cause);
}

static vke_status check_settled(const struct binder *binder, const struct term *term,
                                const char *cause)
{
    for (int index = 0; index < term->count; index++)
        TRY(check_has_size(binder, term->subscripts[index].name,
                           subscript_span(&term->subscripts[index]), cause));
    for (const struct bracket *bracket = term->brackets;
         bracket && bracket < term->brackets + term->bracket_count; bracket++)
        for (int index = 0; index < bracket->factor_count; index++)
            TRY(check_has_size(binder, bracket->factors[index].label, bracket->span, cause));
    return VKE_OK;
}

static bool mark_rigid_labels(struct solver *solver, const struct term *term)
{
    bool has_group = false;
    for (int index = 0; index < term->count; index++) {
        for (int member = 1; member <= term->subscripts[index].group_size; member++) {
            int label = labels_find(solver->binder->names, term->subscripts[index + member].name);
            if (label >= 0)
                solver->facts[label].is_rigid = has_group = true;
        }
    }
    return has_group;
}

vke_status bind_extents(struct binder *binder)
{
    const struct spec *spec = binder->spec;
    TRY(number_labels(binder));
    TRY(check_ranks(binder));
    int label_count = binder->names.count + binder->ellipsis_rank;
    for (int operand = 0; operand < spec->input_count; operand++)
        label_count += spec->inputs[operand].bracket_count;
    bool has_brackets = label_count > binder->names.count + binder->ellipsis_rank;
    binder->label_count = label_count;
    struct solver solver = {binder};
    TRY(ARENA_NEW(binder->arena, solver.facts, label_count));
    TRY(ARENA_NEW(binder->arena, binder->extents, label_count));
    for (int label = 0; label < label_count; label++)
        binder->extents[label] = -1;

    bool has_groups = false;
    for (int output = 0; output < spec->output_count; output++)
        mark_rigid_labels(&solver, &spec->outputs[output]);
    for (int operand = 0; operand < spec->input_count; operand++)
        has_groups |= mark_rigid_labels(&solver, &spec->inputs[operand]);
    for (int operand = 0; operand < spec->input_count; operand++)
        TRY(learn_from_operand(&solver, operand));
    for (int index = 0; index < spec->size_count; index++)
        TRY(learn_given_size(&solver, &spec->sizes[index]));
    if (has_groups)
        TRY(bind_groups(binder));
    if (has_brackets)
        TRY(bind_windows(binder));
    if (has_brackets && has_groups)
        TRY(bind_groups(binder));
    for (int operand = 0; (has_groups || has_brackets) && operand < spec->input_count; operand++)
        TRY(check_settled(binder, &spec->inputs[operand], "is not settled by the shapes"));
    for (int output = 0; output < spec->output_count; output++)
        TRY(check_settled(binder, &spec->outputs[output], "is in the output but in no input"));
    return VKE_OK;
}
