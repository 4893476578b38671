#include "shaders/kernels/contract_blocks.h"

#include <string.h>

enum {
    // Totals have no second level, which would double their registers, so the depth is split here.
    MAX_DEPTH = 16384,
    BAND_ROWS = 1024,
};

bool group_has_whole_runs(const struct group *group, int run)
{
    return group->rank == 1 || group->axes[0].extent % run == 0;
}

static int fastest_in_group(const struct group *group, int tensor)
{
    int fastest = 0;
    for (int index = 1; index < group->rank; index++)
        if (axis_is_faster(&group->axes[index], &group->axes[fastest], tensor))
            fastest = index;
    return fastest;
}

// For a closed group whose order suits one tensor while `other` runs fastest along another of its
// axes. Cuts the lead axis short and puts that axis next, so that a block holds neighbours in both
// tensors and neither wastes most of each cache line.
static void interleave(struct group *group, int other)
{
    static const int lengths[] = {16, 8, 12, 24, 20, 28, 4};
    int second = fastest_in_group(group, other);
    if (second == 0 || group->rank == GROUP_MAX_RANK)
        return;
    struct step_axis lead = group->axes[0];
    int place = 0;
    while (place < COUNT_OF(lengths) && lead.extent % lengths[place] != 0)
        place++;
    if (place < COUNT_OF(lengths) && lead.extent > lengths[place]) {
        struct step_axis *rest = &group->axes[1];
        memmove(rest + 1, rest, (size_t)(group->rank++ - 1) * sizeof *rest);
        second++;
        lead.extent = lengths[place];
        *rest = (struct step_axis){group->axes[0].extent / lead.extent, {0}, lead.is_folded};
        for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
            rest->strides[tensor] = lead.strides[tensor] * lead.extent;
    }
    group->axes[0] = group->axes[second];
    memmove(&group->axes[2], &group->axes[1], (size_t)(second - 1) * sizeof lead);
    group->axes[1] = group->axes[0];
    group->axes[0] = lead;
    group_close(group);
}

// Orders each group by the tensor that runs fastest along it; of two, by the one that a block moves
// more of.
static void add_groups(struct launch *launch, struct step *step, struct block block)
{
    const struct step_axis left = step->axes[fastest_axis(step, LEFT)];
    const struct step_axis right = step->axes[fastest_axis(step, RIGHT)];
    bool right_leads_columns = !right.is_folded && right.strides[LEFT] == 0;
    bool right_is_larger = largest_tensor(step, 1U << LEFT | 1U << RIGHT) == RIGHT;
    int64_t rows = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (!step->axes[index].is_folded && step->axes[index].strides[RIGHT] == 0)
            rows *= step->axes[index].extent;
    bool reads_more = step_size(step, true) > smaller(rows, block.rows);
    const int by[] = {
        [BATCH] = 0,
        [ROWS] = left.is_folded ? 0 : LEFT,
        [COLUMNS] = right_leads_columns && reads_more ? RIGHT : 0,
        [DEPTH] = left.is_folded && !(right.is_folded && right_is_larger) ? LEFT : RIGHT,
    };
    axes_sort(step->axes, step->axis_count, by);
    launch_add_named_groups(launch, CONTRACTION_GROUPS);
    for (int group = BATCH; group <= DEPTH; group++)
        group_close(&launch->groups[group]);
    if (right_leads_columns)
        interleave(&launch->groups[COLUMNS], RIGHT - by[COLUMNS]);
    if (left.is_folded && right.is_folded)
        interleave(&launch->groups[DEPTH], LEFT + RIGHT - by[DEPTH]);
}

const struct group *block_fetch_direction(const struct launch *launch, int tensor)
{
    const struct group *depth = &launch->groups[DEPTH];
    const struct group *outer = &launch->groups[tensor == LEFT ? ROWS : COLUMNS];
    return axis_is_faster(&depth->axes[0], &outer->axes[0], tensor) ? depth : outer;
}

void block_define(struct launch *launch, struct block block)
{
    const struct group *depth = &launch->groups[DEPTH];
    launch_define(launch, "ROWS", block.rows);
    launch_define(launch, "COLUMNS", block.columns);
    launch_define(launch, "DEPTH", block.depth);
    launch_define(launch, "LEFT_ALONG_DEPTH", block_fetch_direction(launch, LEFT) == depth);
    launch_define(launch, "RIGHT_ALONG_DEPTH", block_fetch_direction(launch, RIGHT) == depth);
}

static void choose_fetch(struct launch *launch, int tensor, int64_t slice_elements)
{
    const struct group *along = block_fetch_direction(launch, tensor);
    bool is_wide = launch_allows_wide(launch, along, tensor) &&
                   group_has_whole_runs(along, launch->run) &&
                   slice_elements % ((int64_t)launch->threads * launch->run) == 0;
    launch->access[tensor] = is_wide ? RUN_WIDE : RUN_STRIDED;
    launch_define(launch, tensor == LEFT ? "LEFT_RUN" : "RIGHT_RUN", is_wide ? launch->run : 1);
}

void block_define_slices(struct launch *launch, struct block block, enum value_type other)
{
    bool is_alike = type_facts[launch->step->tensors[LEFT].type].loaded == other &&
                    type_facts[launch->step->tensors[RIGHT].type].loaded == other;
    block_define(launch, block);
    launch_define(launch, "VECTOR_BITS",
                  is_alike && other == TYPE_F32   ? 32
                  : is_alike && other == TYPE_F64 ? 64
                                                  : 0);
    choose_fetch(launch, LEFT, (int64_t)block.rows * block.depth);
    choose_fetch(launch, RIGHT, (int64_t)block.columns * block.depth);
}

double block_fetch_cost(const struct launch *launch, const struct rates *rates, struct block block)
{
    // Most of what a block reads again comes from the cache.
    const double cached_share = 0.25;
    double cost = 0;
    for (int tensor = LEFT; tensor <= RIGHT; tensor++)
        cost += (tensor == LEFT ? block.rows : block.columns) *
                access_cost(launch, rates, block_fetch_direction(launch, tensor), 1U << tensor);
    return cached_share * cost;
}

struct launch *block_launch_add(struct arrangement *arrangement, const struct step *step,
                                const struct capabilities *capabilities, const char *template_name,
                                struct block block)
{
    // Neighbouring threads hold neighbouring columns, so those should be the output's fastest axis.
    struct step *own = contraction_copy(parts_next(&arrangement->parts), step,
                                        step->axes[fastest_axis(step, 0)].strides[RIGHT] == 0);
    struct launch *launch = arrangement_add(arrangement, own, capabilities, template_name);
    add_groups(launch, own, block);
    const struct group *columns = &launch->groups[COLUMNS];
    bool stores_runs = group_has_whole_runs(columns, launch->run);
    launch_define(launch, "OUTPUT_RUN", stores_runs ? launch->run : 1);
    if (stores_runs)
        launch_choose_access(launch, columns, ~launch->early_tensors);
    contraction_set_tiles(launch, divide_up(group_size(&launch->groups[ROWS]), block.rows),
                          divide_up(group_size(columns), block.columns), BAND_ROWS / block.rows);
    return launch;
}

void block_launch_estimate(struct arrangement *arrangement, const struct capabilities *capabilities,
                           struct block block, double speed)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = arrangement_main(arrangement);
    // Each depth of each slice is a loop trip where the driver counts unrolled ones too.
    arrangement->fold_limit = smaller(MAX_DEPTH, capabilities->max_loop_trips / 4);

    double fetching = block_fetch_cost(launch, rates, block), outputs = block.rows * block.columns;
    double folding = outputs * instruction_cost(launch, rates, launch->weights.body);
    double finishing =
        outputs * (access_cost(launch, rates, &launch->groups[COLUMNS], ~launch->early_tensors) +
                   instruction_cost(launch, rates, launch->weights.finish));
    int64_t depth = group_size(&launch->groups[DEPTH]);
    double one_block = (double)depth * (folding / speed + fetching) + finishing;
    launch_set_cost(launch, capabilities, (double)launch->workgroups * one_block, depth);
}
