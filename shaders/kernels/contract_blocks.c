#include "shaders/kernels/contract_blocks.h"

#include "shaders/kernels/sectors.h"

enum {
    BAND_ROWS = 1024,
    BANKS = 32,
    // Of the result's neighbours, that a block holds where an operand's come first: a sector of
    // f32.
    STAGED_NEIGHBOURS = 8,
};

bool group_has_whole_runs(const struct group *group, int run)
{
    return group->rank == 1 || group->axes[0].extent % run == 0;
}

// The longest piece of at most `best` that a group's lead axis can be cut into, or 0. One that
// divides `best` comes first if it is a sector of `tensor`, as a block then has whole pieces.
static int64_t piece_length(const struct launch *launch, const struct group *group, int tensor,
                            int best)
{
    static const int others[] = {12, 24, 20, 28, 4};
    int least = SECTOR_BYTES / (int)larger(type_facts[launch->step->tensors[tensor].type].bytes, 4);
    for (int length = best; length >= least; length /= 2)
        if (group->axes[0].extent % length == 0)
            return length;
    for (int place = 0; place < COUNT_OF(others); place++)
        if (group->axes[0].extent % others[place] == 0)
            return others[place];
    return 0;
}

// For a closed group whose order suits one tensor while `other` runs fastest along another of its
// axes. Cuts the lead axis to `length` and puts that axis next, so that a block holds neighbours in
// both tensors and neither wastes most of each sector.
static void interleave(struct group *group, int other, int64_t length)
{
    int second = group_fastest_axis(group, 0, other);
    if (second == 0 || group->rank == GROUP_MAX_RANK)
        return;
    if (length > 0 && group->axes[0].extent > length) {
        group_cut_axis(group, 0, length);
        second++;
    }
    group_move_axis(group, second, 1);
    group_close(group);
}

// Orders each group by the tensor that runs fastest along it; of two, by the one that a block moves
// more of.
static void add_groups(struct launch *launch, struct step *step, struct block block)
{
    const struct step_axis left = step->axes[fastest_axis(step, LEFT)];
    const struct step_axis right = step->axes[fastest_axis(step, RIGHT)];
    bool right_leads_columns = !right.is_folded && right.strides[LEFT] == 0;
    bool right_is_larger = step_largest_tensor(step, 1U << LEFT | 1U << RIGHT) == RIGHT;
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
    struct group *columns = &launch->groups[COLUMNS], *depth = &launch->groups[DEPTH];
    int widest = (int)larger(block.columns / STAGED_NEIGHBOURS, STAGED_NEIGHBOURS);
    if (right_leads_columns)
        interleave(columns, RIGHT - by[COLUMNS],
                   piece_length(launch, columns, by[COLUMNS], widest));
    if (left.is_folded && right.is_folded)
        interleave(depth, LEFT + RIGHT - by[DEPTH],
                   piece_length(launch, depth, by[DEPTH], block.depth));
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
    launch_define(launch, "RAGGED_DEPTH", group_size(depth) % block.depth != 0);
    launch_define(launch, "LEFT_ALONG_DEPTH", block_fetch_direction(launch, LEFT) == depth);
    launch_define(launch, "RIGHT_ALONG_DEPTH", block_fetch_direction(launch, RIGHT) == depth);
}

// On an H100 a slice that is a loop of its own takes up to 1.6 times as long, for the copies of its
// totals. One that is unrolled to 2,000 instructions is about as slow.
void block_define_unrolling(struct launch *launch, int depth, int instructions_per_depth)
{
    enum { LONGEST_LOOP = 1536 };
    while (depth > 1 && depth * instructions_per_depth > LONGEST_LOOP)
        depth /= 2;
    launch_define(launch, "UNROLLED_DEPTHS", depth);
}

static void choose_fetch(struct launch *launch, int tensor)
{
    const struct group *along = block_fetch_direction(launch, tensor);
    bool is_wide =
        launch_allows_wide(launch, along, tensor) && group_has_whole_runs(along, launch->run);
    launch->access[tensor] = is_wide ? RUN_WIDE : RUN_STRIDED;
    launch_define(launch, tensor == LEFT ? "LEFT_RUN" : "RIGHT_RUN", is_wide ? launch->run : 1);
}

void block_define_slices(struct launch *launch, struct block block, enum value_type other,
                         int buffers)
{
    bool is_alike = type_facts[launch->step->tensors[LEFT].type].loaded == other &&
                    type_facts[launch->step->tensors[RIGHT].type].loaded == other;
    block_define(launch, block);
    launch_define(launch, "BUFFERS", buffers);
    launch_define(launch, "VECTOR_BITS",
                  is_alike && other == TYPE_F32   ? 32
                  : is_alike && other == TYPE_F64 ? 64
                                                  : 0);
    choose_fetch(launch, LEFT);
    choose_fetch(launch, RIGHT);
}

double block_fetch_cost(const struct launch *launch, const struct rates *rates, struct block block)
{
    // Most of what a block reads again comes from the cache.
    const double cached_share = 0.25;
    double cost = 0;
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        const struct group *along = block_fetch_direction(launch, tensor),
                           *depth = &launch->groups[DEPTH],
                           *outer = &launch->groups[tensor == LEFT ? ROWS : COLUMNS];
        int lines = tensor == LEFT ? block.rows : block.columns;
        int each = launch->access[tensor] == RUN_WIDE ? block.run : 1;
        int64_t count = (int64_t)vector_loading.warp * each;
        struct request_shape shape = {along, along == depth ? outer : depth,
                                      smaller(along == depth ? block.depth : lines, count), count};
        cost += lines * request_cost(launch, rates, tensor, shape, each);
    }
    return cached_share * cost;
}

// How far apart the result's neighbours are among a block's columns.
static int output_gap(const struct group *along, int columns)
{
    int64_t lead = along->axes[0].extent;
    bool comes_second = along->rank > 1 && magnitude(along->axes[1].strides[0]) == 1;
    return comes_second && columns % lead == 0 && lead < columns ? (int)lead : 1;
}

int block_define_output(struct launch *launch, const struct group *along, int columns,
                        bool is_always_staged)
{
    int bytes = type_facts[launch->step->tensors[0].type].bytes, gap = output_gap(along, columns);
    int edge = SECTOR_BYTES / bytes;
    bool is_next_door = along->axes[0].strides[0] == 1;
    bool is_wide = group_has_whole_runs(along, launch->run) && launch_allows_wide(launch, along, 0);
    // A warp's single elements of 4 bytes are enough to use most of their sectors.
    bool is_peeled = !is_wide && is_next_door && along->rank == 1 && bytes < 4 &&
                     launch->run == 4 && columns >= 2 * edge;
    unsigned late = ~(launch->early_tensors | step_inner_tensors(launch->step));
    if (is_wide)
        launch_choose_access(launch, along, late);
    launch->access[0] = is_wide || is_peeled ? RUN_WIDE : RUN_STRIDED;
    launch_define(launch, "OUTPUT_RUN", is_wide || is_peeled ? launch->run : 1);
    launch_define(launch, "OUTPUT_WHOLE_RUNS", is_wide && along->axes[0].extent % launch->run == 0);
    launch_define(launch, "OUTPUT_GAP", gap);
    launch_define(launch, "OUTPUT_EDGE", is_peeled ? edge : 0);

    // An odd number of runs of four, so that the lines of a matrix are in different banks.
    int stride = (columns + (gap > 1 ? columns / BANKS * 4 : 0)) | 4;
    bool is_staged = is_always_staged || gap > 1 || (is_next_door && !is_wide && launch->run > 1);
    launch_define(launch, "STAGED_STRIDE", is_staged ? stride : 0);
    return is_staged ? stride : 0;
}

struct launch *block_launch_add(struct arrangement *arrangement, struct step *contraction,
                                const struct capabilities *capabilities, const char *template_name,
                                struct block block)
{
    struct launch *launch = arrangement_add(arrangement, contraction, capabilities, template_name);
    launch->threads = block.threads;
    add_groups(launch, contraction, block);
    contraction_set_tiles(launch, divide_up(group_size(&launch->groups[ROWS]), block.rows),
                          divide_up(group_size(&launch->groups[COLUMNS]), block.columns),
                          BAND_ROWS / block.rows);
    return launch;
}
