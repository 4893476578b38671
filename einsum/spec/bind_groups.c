// Settles labels from the groups of the inputs. A group with one unknown label gives its extent,
// which may leave another group with one. Each group is solved once, in whatever order they stand.
#include "einsum/spec/binder.h"
#include "runtime/numbers.h"

#include <inttypes.h>

struct group {
    const struct subscript *subscript; // its labels follow
    int operand, unknown_count;
    int64_t extent;
    struct group *next_ready;
};

// One place where a group has a label that is unknown.
struct mention {
    struct group *group;
    struct mention *next;
};

struct solver {
    struct binder *binder;
    struct mention **mentions;              // a list for each label
    struct group *first_ready, **end_ready; // a queue of groups with at most one unknown label
};

static int member_of(const struct solver *solver, const struct group *group, int member)
{
    return labels_find(solver->binder->names, group->subscript[1 + member].name);
}

static void mark_ready(struct solver *solver, struct group *group)
{
    *solver->end_ready = group;
    solver->end_ready = &group->next_ready;
}

static vke_status add_group(struct solver *solver, struct group found)
{
    struct group *group = NULL;
    TRY(ARENA_NEW(solver->binder->arena, group, 1));
    *group = found;
    for (int member = 0; member < group->subscript->group_size; member++) {
        int label = member_of(solver, group, member);
        if (solver->binder->extents[label] >= 0)
            continue;
        struct mention *mention = NULL;
        TRY(ARENA_NEW(solver->binder->arena, mention, 1));
        *mention = (struct mention){group, solver->mentions[label]};
        solver->mentions[label] = mention;
        group->unknown_count++;
    }
    if (group->unknown_count <= 1)
        mark_ready(solver, group);
    return VKE_OK;
}

static vke_status add_groups_of(struct solver *solver, int operand)
{
    const struct term *term = &solver->binder->spec->inputs[operand];
    const struct layout *layout = &solver->binder->request.operands[operand];
    for (int index = 0, axis = 0; index < term->count;
         index += 1 + term->subscripts[index].group_size) {
        const struct subscript *subscript = &term->subscripts[index];
        if (subscript->name == NAME_GROUP)
            TRY(add_group(solver,
                          (struct group){subscript, operand, .extent = layout->shape[axis]}));
        axis += subscript->name == NAME_ELLIPSIS ? layout->rank - term_named_rank(term, NULL) : 1;
    }
    return VKE_OK;
}

// Settles a group's one unknown label, or checks a group that has none.
static vke_status solve_group(struct solver *solver, const struct group *group)
{
    int64_t *extents = solver->binder->extents, product = 1;
    int unknown = -1;
    for (int member = 0; member < group->subscript->group_size; member++) {
        int label = member_of(solver, group, member);
        if (extents[label] < 0)
            unknown = label;
        else
            product = saturating_product(product, extents[label]);
    }
    bool is_open = unknown >= 0 && product != 0;
    if (is_open ? group->extent % product != 0 : group->extent != product)
        return fail_at(VKE_ERROR_SHAPE, subscript_span(group->subscript),
                       "this group is %" PRId64 " in operand %d, %s %" PRId64, group->extent,
                       group->operand,
                       is_open ? "which is no multiple of its known labels' product,"
                               : "but its labels multiply to",
                       product);
    if (!is_open)
        return VKE_OK;
    extents[unknown] = group->extent / product;
    for (const struct mention *mention = solver->mentions[unknown]; mention;
         mention = mention->next)
        if (--mention->group->unknown_count == 1)
            mark_ready(solver, mention->group);
    return VKE_OK;
}

vke_status bind_groups(struct binder *binder)
{
    struct solver solver = {binder, .end_ready = &solver.first_ready};
    TRY(ARENA_NEW(binder->arena, solver.mentions, binder->names.count));
    for (int operand = 0; operand < binder->spec->input_count; operand++)
        TRY(add_groups_of(&solver, operand));
    for (const struct group *group = solver.first_ready; group; group = group->next_ready)
        TRY(solve_group(&solver, group));
    return VKE_OK;
}
