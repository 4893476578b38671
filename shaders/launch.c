#include "shaders/launch.h"

#include "runtime/numbers.h"

#include <math.h>
#include <string.h>

enum { WORD_BYTES = 4, WIDE_BYTES = 16, WIDE_MAX_ELEMENTS = 4 };

void launch_define(struct launch *launch, const char *name, int value)
{
    launch->defines[launch->define_count].name = name;
    launch->defines[launch->define_count++].value = value;
}

struct group *launch_add_group(struct launch *launch)
{
    struct group *group = &launch->groups[launch->group_count++];
    group->rank = group->padded_rank = group->lead_turn = 0;
    group->width = 1;
    group->is_virtual = group->is_fixed = group->is_peeled = false;
    return group;
}

void launch_add_named_groups(struct launch *launch, int count)
{
    while (launch->group_count < count)
        launch_add_group(launch);
    for (int index = 0; index < launch->step->axis_count; index++) {
        struct group *group = &launch->groups[launch->step->axes[index].group];
        group->axes[group->rank++] = launch->step->axes[index];
    }
}

void group_close(struct group *group)
{
    static const int rank_classes[] = {1, 2, 3, 4, 6, 8, 12, 16, GROUP_MAX_RANK};
    if (group->rank == 0)
        group->axes[group->rank++] = (struct step_axis){.extent = 1};
    int rank = 1;
    for (int index = 1; index < group->rank; index++)
        if (!axes_merge(&group->axes[rank - 1], &group->axes[index]))
            group->axes[rank++] = group->axes[index];
    group->rank = rank;
    for (int index = COUNT_OF(rank_classes) - 1; index >= 0 && rank_classes[index] >= rank; index--)
        group->padded_rank = rank_classes[index];
}

int group_fastest_axis(const struct group *group, int first, int tensor)
{
    int fastest = first;
    for (int index = first + 1; index < group->rank; index++)
        if (axis_is_faster(&group->axes[index], &group->axes[fastest], tensor))
            fastest = index;
    return fastest;
}

void group_cut_axis(struct group *group, int axis, int64_t length)
{
    struct step_axis *piece = &group->axes[axis], *rest = piece + 1;
    memmove(rest, piece, (size_t)(group->rank++ - axis) * sizeof *piece);
    piece->extent = length;
    rest->extent /= length;
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        rest->strides[tensor] *= length;
}

void group_move_axis(struct group *group, int axis, int place)
{
    struct step_axis moved = group->axes[axis];
    memmove(&group->axes[place + 1], &group->axes[place], (size_t)(axis - place) * sizeof moved);
    group->axes[place] = moved;
}

bool group_skip_short_axes(struct group *group)
{
    enum { SHORT_EXTENT = 5, LONG_EXTENT = 16 };
    enum { MOST_SKIPPED = 64 }; // elements, for a run of which the cache has room
    int turn = 0;
    int64_t skipped = 1;
    while (turn < group->rank && group->axes[turn].extent < LONG_EXTENT)
        skipped *= group->axes[turn++].extent;
    if (group->axes[0].extent > SHORT_EXTENT || turn == group->rank || skipped > MOST_SKIPPED)
        return false;
    group_move_axis(group, turn, 0);
    group->lead_turn = turn;
    return true;
}

int64_t group_size(const struct group *group)
{
    int64_t size = 1;
    for (int index = 0; index < group->rank; index++)
        size *= group->axes[index].extent;
    return size;
}

int64_t group_lead_pieces(const struct group *group)
{
    return divide_up(group->axes[0].extent + (group->is_peeled ? group->width - 1 : 0),
                     group->width);
}

int64_t group_pieces(const struct group *group)
{
    return group_size(group) / group->axes[0].extent * group_lead_pieces(group);
}

bool launch_aligns_runs(const struct launch *launch, const struct group *along, int tensor,
                        int64_t alignment)
{
    bool is_aligned = tensor_is_aligned(&launch->step->tensors[tensor], alignment);
    for (const struct group *group = launch->groups; group < launch->groups + launch->group_count;
         group++)
        for (int index = group == along; !group->is_virtual && index < group->rank; index++)
            is_aligned &= group->axes[index].strides[tensor] % alignment == 0;
    return is_aligned;
}

// Whether a way of loading that has no wide stores can put neighbours into one store all the same.
static bool stores_together(const struct loading *loading, const struct group *along, int bytes)
{
    if (loading->stores != STORES_PAIRS)
        return false;
    if (bytes == 1)
        return along->width % WORD_BYTES == 0 || along->axes[0].extent % WORD_BYTES == 0;
    int together = bytes == 2 && !loading->lanes_share_runs ? 4 : 2;
    return bytes <= WORD_BYTES && along->axes[0].extent % together == 0;
}

bool launch_allows_wide(const struct launch *launch, const struct group *along, int tensor)
{
    const struct step_tensor *facts = &launch->step->tensors[tensor];
    if (!launch_has_runs(launch) || along->axes[0].strides[tensor] != 1 ||
        !tensor_is_strided(facts))
        return false;
    const struct loading *loading = launch->loading;
    // No kernel takes more than this along an axis at once.
    int64_t widest = (int64_t)launch->run * (loading->is_by_subgroup ? launch->threads : 1);
    if (launch->reads_exactly && tensor > 0 && along->axes[0].extent % widest != 0)
        return false;
    int bytes = type_facts[facts->type].bytes;
    if (tensor == 0 && loading->stores != STORES_WIDE && !stores_together(loading, along, bytes))
        return false;
    // Bytes that are not aligned take one more word, which may be past the end.
    if (loading->lanes_share_runs && tensor > 0)
        return bytes > 1 || !launch->reads_exactly ||
               launch_aligns_runs(launch, along, tensor, WORD_BYTES);
    if (loading->lanes_share_runs)
        return launch_aligns_runs(launch, along, tensor, bytes == 1 ? WORD_BYTES : 2);

    int64_t together = smaller(WIDE_BYTES / bytes, WIDE_MAX_ELEMENTS);
    return together > 0 && launch->run % together == 0 &&
           launch_aligns_runs(launch, along, tensor, together);
}

bool launch_stores_neighbours(const struct launch *launch, const struct group *along)
{
    const struct step_tensor *output = launch->step->tensors;
    int bytes = type_facts[output->type].bytes;
    return launch->loading->stores == STORES_PAIRS && (bytes == 2 || bytes == WORD_BYTES) &&
           tensor_is_strided(output) && along->axes[0].strides[0] == 1 &&
           along->axes[0].extent % 2 == 0 && launch_aligns_runs(launch, along, 0, 2);
}

// How many narrow elements a shader would rather take at once, or 0.
static int elements_in_words(const struct launch *launch, const struct group *along, int tensor)
{
    int bytes = type_facts[launch->step->tensors[tensor].type].bytes;
    if (bytes >= WORD_BYTES)
        return 0;
    if (launch->lanes == 1)
        return launch->run % (WIDE_BYTES / bytes) == 0 ? WIDE_BYTES / bytes : 0;
    if (bytes == 1)
        return WORD_BYTES;
    return tensor == 0 && along->axes[0].extent % 4 == 0 ? 4 : 0;
}

void launch_note_words(struct launch *launch, const struct group *along, int tensor)
{
    int together = elements_in_words(launch, along, tensor);
    if (together > 0 && launch->access[tensor] == RUN_WIDE &&
        launch_aligns_runs(launch, along, tensor, together))
        launch->word_tensors |= 1U << tensor;
}

static bool can_shift(const struct launch *launch, const struct group *along, int tensor)
{
    bool has_wide_loads =
        launch->loading->warp > 0 || (launch->loading->reads_texels && tensor > 0);
    return has_wide_loads && launch_has_runs(launch) && !launch->reads_exactly &&
           along->axes[0].strides[tensor] == 1 &&
           tensor_is_strided(&launch->step->tensors[tensor]) &&
           type_facts[launch->step->tensors[tensor].type].bytes <= WIDE_BYTES;
}

// As pooling and strided windows do, and the parts of pairs.
static bool can_alternate(const struct launch *launch, const struct group *along, int tensor)
{
    int bytes = type_facts[launch->step->tensors[tensor].type].bytes;
    return launch->lanes > 1 && !launch->reads_exactly && along->axes[0].strides[tensor] == 2 &&
           tensor_is_strided(&launch->step->tensors[tensor]) && (bytes == 2 || bytes == WORD_BYTES);
}

void launch_choose_access(struct launch *launch, const struct group *along, unsigned tensors)
{
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++) {
        if (!(tensors >> tensor & 1))
            continue;
        if (launch_allows_wide(launch, along, tensor))
            launch->access[tensor] = RUN_WIDE;
        else if (tensor > 0 && can_shift(launch, along, tensor))
            launch->access[tensor] = RUN_SHIFTED;
        else if (tensor > 0 && can_alternate(launch, along, tensor))
            launch->access[tensor] = RUN_ALTERNATE;
        else if (launch_has_runs(launch) && tensor > 0 && along->axes[0].strides[tensor] == 0)
            launch->access[tensor] = RUN_REPEATED;
        launch_note_words(launch, along, tensor);
    }
}

// The size of the widest element among those of the `tensors` that move along the lead axis, and
// whose bytes count.
static int leading_bytes(const struct launch *launch, const struct group *along, unsigned tensors)
{
    enum { NEGLIGIBLE_SHARE = 64 };
    const struct step *step = launch->step;
    double sizes[STEP_MAX_TENSORS] = {0}, most = 0;
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        if (tensors >> tensor & 1 && tensor_has_memory(&step->tensors[tensor]) &&
            along->axes[0].strides[tensor] != 0)
            sizes[tensor] = (double)step_tensor_size(step, tensor) *
                            type_facts[step->tensors[tensor].type].bytes;
        most = fmax(most, sizes[tensor]);
    }
    int bytes = 0;
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        if (sizes[tensor] * NEGLIGIBLE_SHARE > most)
            bytes = (int)larger(bytes, type_facts[step->tensors[tensor].type].bytes);
    return bytes > 0 ? bytes : WIDE_BYTES / WIDE_MAX_ELEMENTS;
}

void launch_choose_fixed_runs(struct launch *launch, struct group *along, unsigned tensors)
{
    if (launch->loading->warp > 0 && launch->run > 1)
        launch->run = (int)larger(WIDE_BYTES / leading_bytes(launch, along, tensors), 1);
    along->width = (int64_t)launch->lanes * launch->run;
    launch_choose_access(launch, along, tensors);
}

void launch_choose_runs(struct launch *launch, struct group *along, unsigned tensors)
{
    launch_choose_fixed_runs(launch, along, tensors);
    along->is_peeled = tensors & 1 && launch->access[0] != RUN_WIDE &&
                       can_shift(launch, along, 0) &&
                       launch->run * type_facts[launch->step->tensors[0].type].bytes == WIDE_BYTES;
    if (along->is_peeled) {
        launch->access[0] = RUN_WIDE;
        launch->word_tensors = type_facts[launch->step->tensors[0].type].bytes < 4;
    }
    // Shifting is also better than two loads that each take half of a run.
    for (int tensor = 1; tensor < launch->step->tensor_count; tensor++) {
        bool is_halved = launch->loading->warp > 0 && !(launch->word_tensors >> tensor & 1) &&
                         launch->run > WIDE_MAX_ELEMENTS &&
                         type_facts[launch->step->tensors[tensor].type].bytes < 4;
        if (tensors >> tensor & 1 && can_shift(launch, along, tensor) &&
            (along->is_peeled || is_halved))
            launch->access[tensor] = RUN_SHIFTED;
    }
}

static unsigned find_scattered_in(const struct formula *formula, const struct step_axis *axis)
{
    unsigned reads[STEP_MAX_NODES], tables = 0;
    formula_find_tensors(formula, reads);
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        if (node->kind == NODE_FUNCTION && node->function == FUNCTION_LOOK_UP &&
            (axis_moves(axis, reads[node->arguments[1]]) ||
             formula->nodes[node->arguments[1]].type != TYPE_I32))
            tables |= reads[node->arguments[0]];
    }
    return tables;
}

unsigned find_scattered_tables(const struct step *step, const struct step_axis *axis)
{
    unsigned tables = 0;
    // What a finish makes of its total differs between the lanes.
    for (enum region region = 0; region < REGION_COUNT; region++)
        tables |= step_folds(step) && !region_is_pass(region, step->kind == STEP_NESTED)
                      ? formula_tensors(&step->regions[region])
                      : find_scattered_in(&step->regions[region], axis);
    return tables;
}

void launch_choose_table_runs(struct launch *launch, const struct group *along)
{
    const struct step *step = launch->step;
    if (launch->lanes == 1 || launch->reads_exactly)
        return;
    unsigned scattered = find_scattered_tables(step, along->axes);
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if (step->tensors[tensor].table_elements > 0 && !(scattered >> tensor & 1) &&
            along->axes[0].strides[tensor] == 1 && type_facts[step->tensors[tensor].type].bytes > 1)
            launch->access[tensor] = RUN_WIDE;
}

struct reach launch_reach(const struct launch *launch, int tensor)
{
    int64_t offset = launch->step->tensors[tensor].offset;
    if (launch->step->tensors[tensor].panel_elements > 0)
        return (struct reach){offset, offset + launch->step->tensors[tensor].panel_elements - 1};
    struct reach reach = {offset,
                          offset + larger(launch->step->tensors[tensor].table_elements - 1, 0)};
    if (launch->reaches_as_step) {
        struct reach own = step_reach(launch->step, tensor);
        return (struct reach){reach.low + own.low, reach.high + own.high};
    }
    for (int index = 0; index < launch->group_count; index++) {
        const struct group *group = &launch->groups[index];
        struct reach part = axes_reach(group->axes, group->is_virtual ? 0 : group->rank, tensor);
        reach.low += part.low;
        reach.high += part.high;
    }
    return reach;
}
