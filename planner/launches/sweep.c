// A step that folds the sweep's label only folds each block, and is finished after the last. The
// totals of many blocks are combined in groups, to keep sums accurate. Nothing here depends on the
// other steps of a sweep, so a step that is in several has the same launches in each.
#include "planner/launches/sweep.h"

#include "planner/launches/masked_pieces.h"
#include "planner/steps/layout.h"
#include "runtime/numbers.h"

#include <math.h>

enum {
    MOST_UNGROUPED = 32, // blocks
    MASKED_BANDS = 8,    // of blocks, each of which is planned with masked ends of its own
    MOST_LEVELS = 3,     // of totals: of all blocks so far, of a group, and of one block
};

struct member {
    const struct listed_step *listed;
    int number, axis;
    bool folds;
    struct step_tensor totals[MOST_LEVELS];
    int64_t total_strides[STEP_MAX_AXES];
};

struct sweeper {
    struct launcher *launcher;
    struct step_tensor *places;
    struct member *members;
    int count, first_track, levels, bands;
    int64_t rows, group_rows;
    struct part *room; // for two steps
};

// Some rows, as the first of the repeats around them has them. The last has them `travel` further
// on.
struct rows {
    int64_t first, count, travel;
};

static bool is_block(const struct sweeper *sweeper, struct step_tensor tensor)
{
    const struct step_list *steps = &sweeper->launcher->emitter.schedule->steps;
    return tensor.temporary > 0 && steps->each[tensor.temporary - 1].writes_blocks;
}

// How a member's tensor moves with each row.
static struct planned_move move_of(const struct sweeper *sweeper, const struct member *member,
                                   int tensor)
{
    const struct step *step = &member->listed->step;
    int64_t stride = step->axes[member->axis].strides[tensor];
    int track = sweeper->first_track + (int)(member - sweeper->members) * STEP_MAX_TENSORS + tensor;
    return stride == 0 || is_block(sweeper, step->tensors[tensor])
               ? (struct planned_move){0}
               : (struct planned_move){track, stride};
}

static void place_total(struct step *step, int slot, const struct member *member, int level)
{
    step->tensors[slot] = member->totals[level];
    for (int index = 0; index < step->axis_count; index++)
        step->axes[index].strides[slot] = member->total_strides[index];
}

static struct step *start_map(struct part *part, const struct step *fold)
{
    struct step *map = part_start(part, fold, STEP_MAP);
    for (int index = 0; index < fold->axis_count; index++)
        map->axes[index].extent = fold->axes[index].is_folded ? 1 : fold->axes[index].extent;
    return map;
}

static void read_total(struct step *map, struct node *node, const struct member *member, int level)
{
    *node = (struct node){NODE_OPERAND, member->totals[level].type, .slot = map->tensor_count++};
    place_total(map, node->slot, member, level);
}

static vke_status launch_for(const struct sweeper *sweeper, const struct member *member,
                             struct step *step)
{
    // What a mask left in a temporary is known by its place, which moves here.
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        step->tensors[tensor].writer = NULL;
    scratch_resolve(step, sweeper->places);
    sweeper->launcher->emitter.step = member->number;
    return launch_masked(sweeper->launcher, step);
}

static vke_status launch_member(const struct sweeper *sweeper, const struct member *member,
                                struct rows rows, int level)
{
    struct step *step = part_copy(&sweeper->room[0], &member->listed->step);
    step->axes[member->axis].extent = rows.count;
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        struct planned_move move = move_of(sweeper, member, tensor);
        struct step_tensor *moved = &step->tensors[tensor];
        moved->track = move.track;
        moved->offset += rows.first * move.shift;
        if (tensor_has_memory(moved))
            moved->drift = sweeper->rows * move.shift;
        else
            *(move.shift < 0 ? &moved->travel.low : &moved->travel.high) +=
                rows.travel * move.shift;
    }
    struct schedule *schedule = sweeper->launcher->emitter.schedule;
    schedule->first_launches[member->number] = schedule->launch_count;
    if (!member->folds)
        return launch_for(sweeper, member, step);
    struct step *fold = part_start_unfinished(&sweeper->room[1], step);
    place_total(fold, 0, member, level);
    return launch_for(sweeper, member, fold);
}

static bool is_read_after(const struct sweeper *sweeper, const struct member *member, int number)
{
    while (++member < sweeper->members + sweeper->count)
        for (int tensor = 1; tensor < member->listed->step.tensor_count; tensor++)
            if (member->listed->step.tensors[tensor].temporary == number + 1)
                return true;
    return false;
}

static vke_status launch_block(const struct sweeper *sweeper, struct rows rows, int level)
{
    struct launcher *launcher = sweeper->launcher;
    for (const struct member *member = sweeper->members; member < sweeper->members + sweeper->count;
         member++) {
        const struct step *step = &member->listed->step;
        if (member->listed->writes_blocks)
            TRY(scratch_give_place(&launcher->scratch, step->tensors[0], sweeper->places));
        TRY(launch_member(sweeper, member, rows, level));
        for (int tensor = 1; tensor < step->tensor_count; tensor++) {
            int number = step->tensors[tensor].temporary - 1;
            if (is_block(sweeper, step->tensors[tensor]) && !is_read_after(sweeper, member, number))
                scratch_free_place(&launcher->scratch, &sweeper->places[number]);
        }
    }
    return VKE_OK;
}

// Joins the next level's total to this one's.
static vke_status launch_combining(const struct sweeper *sweeper, const struct member *member,
                                   int level)
{
    const struct step *fold = &member->listed->step;
    struct node nodes[] = {{0},
                           {0},
                           {NODE_FUNCTION, member->totals->type, reductions[fold->fold].combine,
                            .argument_count = 2, .arguments = {0, 1}}};
    struct step *map = start_map(sweeper->room, fold);
    place_total(map, 0, member, level);
    read_total(map, &nodes[0], member, level);
    read_total(map, &nodes[1], member, level + 1);
    part_add_region(sweeper->room, REGION_FINISH, (struct formula){nodes, COUNT_OF(nodes)});
    return launch_for(sweeper, member, map);
}

static vke_status launch_finish(const struct sweeper *sweeper, const struct member *member)
{
    const struct step *fold = &member->listed->step;
    struct step *map = start_map(sweeper->room, fold);
    part_take_tensor(sweeper->room, 0, fold, 0);
    part_take_formula(sweeper->room, REGION_FINISH, fold, &fold->finish);
    read_total(map, map->finish.nodes, member, 0);
    return launch_for(sweeper, member, map);
}

static vke_status repeat_from(const struct sweeper *sweeper, int first_launch, int64_t count,
                              int64_t rows)
{
    struct emitter *emitter = &sweeper->launcher->emitter;
    struct planned_move *moves = NULL;
    int move_count = 0;
    TRY(ARENA_NEW(sweeper->launcher->scratch.arena, moves, sweeper->count * STEP_MAX_TENSORS));
    for (const struct member *member = sweeper->members; member < sweeper->members + sweeper->count;
         member++) {
        for (int tensor = 0; tensor < member->listed->step.tensor_count; tensor++) {
            moves[move_count] = move_of(sweeper, member, tensor);
            moves[move_count].shift *= rows;
            move_count += moves[move_count].track != 0;
        }
    }
    return emit_repeat(emitter, first_launch, count, moves, move_count);
}

static vke_status launch_rows(const struct sweeper *sweeper, struct rows rows, int level);

// NOLINTBEGIN(misc-no-recursion): as deep as there are levels

// Adds `count` pieces, one after another, to the totals at `level`.
static vke_status launch_pieces(const struct sweeper *sweeper, struct rows piece, int64_t count,
                                int level)
{
    struct emitter *emitter = &sweeper->launcher->emitter;
    int first_launch = emitter->schedule->launch_count;
    double times = emitter->times;
    emitter->times *= (double)count;
    piece.travel += (count - 1) * piece.count;
    TRY(launch_rows(sweeper, piece, level + 1));
    for (int index = 0; index < sweeper->count; index++)
        if (sweeper->members[index].folds)
            TRY(launch_combining(sweeper, &sweeper->members[index], level));
    emitter->times = times;
    return repeat_from(sweeper, first_launch, count, piece.count);
}

// Leaves the totals of these rows at `level`. The last piece, which may be short, starts them.
static vke_status launch_rows(const struct sweeper *sweeper, struct rows rows, int level)
{
    if (rows.count <= sweeper->rows)
        return launch_block(sweeper, rows, level);
    int64_t piece = rows.count > sweeper->group_rows ? sweeper->group_rows : sweeper->rows,
            count = (rows.count - 1) / piece,
            band = divide_up(count, level == 0 ? sweeper->bands : 1);
    TRY(launch_rows(
        sweeper, (struct rows){rows.first + count * piece, rows.count - count * piece, rows.travel},
        level));
    for (int64_t done = 0; done < count; done += band)
        TRY(launch_pieces(sweeper, (struct rows){rows.first + done * piece, piece, rows.travel},
                          smaller(band, count - done), level));
    return VKE_OK;
}
// NOLINTEND(misc-no-recursion)

static vke_status take_totals(const struct sweeper *sweeper, struct member *member)
{
    const struct step *fold = &member->listed->step;
    int kept = 0;
    while (!fold->axes[kept].is_folded)
        kept++;
    struct temporary total = {fold->finish.nodes->type,
                              layout_dense(fold, kept, NULL, NULL, member->total_strides)};
    for (int level = 0; level < sweeper->levels; level++)
        TRY(scratch_take(&sweeper->launcher->scratch, total, &member->totals[level]));
    return VKE_OK;
}

static vke_status launch_members(struct sweeper *sweeper)
{
    struct scratch *scratch = &sweeper->launcher->scratch;
    struct member *members = sweeper->members, *end = members + sweeper->count;
    int64_t extent = members->listed->step.axes[members->axis].extent,
            blocks = divide_up(extent, sweeper->rows);
    bool is_grouped = blocks > MOST_UNGROUPED;
    sweeper->levels = MOST_LEVELS - !is_grouped;
    sweeper->group_rows = is_grouped ? (int64_t)ceil(sqrt((double)blocks)) * sweeper->rows : extent;
    for (struct member *member = members; member < end; member++) {
        if (member->folds)
            TRY(take_totals(sweeper, member));
        else if (!member->listed->writes_blocks)
            TRY(scratch_give_place(scratch, member->listed->step.tensors[0], sweeper->places));
    }
    TRY(launch_rows(sweeper, (struct rows){0, extent}, 0));
    for (const struct member *member = members; member < end; member++) {
        if (!member->folds)
            continue;
        for (int level = 1; level < sweeper->levels; level++)
            scratch_give_back(scratch, member->totals[level]);
        TRY(scratch_give_place(scratch, member->listed->step.tensors[0], sweeper->places));
        TRY(launch_finish(sweeper, member));
        scratch_give_back(scratch, member->totals[0]);
    }
    return VKE_OK;
}

// By all steps that write blocks, so that every sweep has the same bands.
static int count_bands(const struct step_list *steps)
{
    for (const struct listed_step *listed = steps->each; listed < steps->each + steps->count;
         listed++)
        if (listed->writes_blocks && step_may_have_masked_ends(&listed->step))
            return MASKED_BANDS;
    return 1;
}

vke_status launch_sweep(struct launcher *launcher, const struct sweep *sweep,
                        struct step_tensor *places)
{
    const struct step_list *steps = &launcher->emitter.schedule->steps;
    struct sweeper sweeper = {launcher,
                              places,
                              .count = sweep->end - sweep->first,
                              .first_track = launcher->tracks + 1,
                              .bands = count_bands(steps),
                              .rows = sweep->block.rows};
    TRY(ARENA_NEW(launcher->scratch.arena, sweeper.members, sweeper.count));
    TRY(ARENA_NEW(launcher->scratch.arena, sweeper.room, 2));
    for (int index = 0; index < sweeper.count; index++) {
        struct member *member = &sweeper.members[index];
        member->number = steps->order.steps[sweep->first + index];
        member->listed = &steps->each[member->number];
        TRY(listed_check_axes(member->listed));
        while (member->listed->labels[member->axis] != sweep->block.label)
            member->axis++;
        member->folds = member->listed->step.axes[member->axis].is_folded;
    }
    // A budget would choose by the shaders that the schedule has so far.
    bool was_on_budget = launcher->is_on_budget;
    launcher->is_on_budget = false;
    launcher->tracks += sweeper.count * STEP_MAX_TENSORS;
    TRY(launch_members(&sweeper));
    launcher->tracks = sweeper.first_track - 1;
    launcher->is_on_budget = was_on_budget;
    return VKE_OK;
}
