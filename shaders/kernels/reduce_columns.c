// Arranges a step for reduce_columns.comp.
#include "shaders/kernels/lavapipe/result_view.h"
#include "shaders/kernels/reduce.h"

enum { TRIP_NANOSECONDS = 12 }; // of a loop, where the lanes share a run
enum { LONG_FOLD = 256 };
enum { CACHED_BYTES = 8 << 20, SERIES = 32 }; // of a matrix; that a CPU fetches ahead along
enum { STRAIGHT_FOLD = 16 };                  // beyond which the stores do not count

// Whether a short fold down columns does without loops. LLVM then puts off each total's work until
// its store, for which the operands of a long run have to wait on the stack.
static bool may_have_one_block(const struct arrangement *arrangement)
{
    enum { LONGEST_RUN = 8 };
    return loading_of(arrangement->kernel->loads)->lanes_share_runs &&
           arrangement->tile->run <= LONGEST_RUN;
}

// A fold that is a little longer than the tile's depth, as that of a 3 × 3 window is, would waste
// most of a second trip, and where the lanes share a run a shorter one would load in vain.
static int depth_for_columns(const struct arrangement *arrangement, int64_t fold_size)
{
    int depth = reduce_depth(arrangement);
    bool is_exact = (fold_size == depth + 1 && depth < BLOCK) ||
                    (may_have_one_block(arrangement) && fold_size <= depth);
    return is_exact && depth > 1 ? (int)larger(fold_size, 1) : depth;
}

// Whether the body has runs along the tensor's fastest kept axis: each of its tensors is contiguous
// there, or stays the same.
static bool leads_runs(const struct step *step, int tensor)
{
    enum { LEAST_EXTENT = 8 };
    uint64_t folded = 0;
    for (int index = 0; index < step->axis_count; index++)
        folded |= (uint64_t)step->axes[index].is_folded << index;
    int axis = fastest_other_axis(step, tensor, folded);
    unsigned body = reduce_body_tensors(step);
    bool leads = axis >= 0 && body >> tensor & 1 && step->axes[axis].extent >= LEAST_EXTENT;
    for (int other = 1; leads && other < step->tensor_count; other++)
        leads = !(body >> other & 1) || !tensor_has_memory(&step->tensors[other]) ||
                magnitude(step->axes[axis].strides[other]) <= 1;
    return leads;
}

// In `sum[j](w * (a - b))` the largest tensor, w, lacks the only axis along which all have runs.
// Two tensors that disagree so are a contraction, whose kernels do better but for moments.
static int leader_of_columns(const struct step *step)
{
    int largest = step_largest_tensor(step, reduce_body_tensors(step));
    if ((__builtin_popcount(reduce_body_tensors(step)) < 3 && !starts_moments(&step->body)) ||
        leads_runs(step, largest))
        return largest;
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if (leads_runs(step, tensor))
            return tensor;
    return largest;
}

// The axes that the leader lacks come last, so each of their places would be a pass over all
// tensors. A short one, such as the rows in a batch of 3 by 3 products, goes where the result has
// it.
static void keep_short_axes_near(struct group *kept, int leader)
{
    enum { SHORT_EXTENT = 8 };
    for (int index = 2; index < kept->rank; index++) {
        const struct step_axis *axis = &kept->axes[index];
        int place = index;
        while (axis->strides[leader] == 0 && axis->extent <= SHORT_EXTENT && place > 1 &&
               axis_is_faster(axis, &kept->axes[place - 1], 0))
            place--;
        group_move_axis(kept, index, place);
    }
}

// A CPU fetches ahead only along a few series of neighbouring addresses, so where it walks down a
// matrix that its caches do not hold, it waits at the start of each row's run.
static double restart_cost(const struct launch *launch)
{
    enum { NEAR_BYTES = 512, RESTART_NANOSECONDS = 10 };
    const struct step *step = launch->step;
    if (launch->lanes == 1 || group_size(&launch->groups[1]) <= SERIES)
        return 0;
    double cost = 0;
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        int64_t bytes = type_facts[step->tensors[tensor].type].bytes;
        if (launch->early_tensors >> tensor & 1 && tensor_has_memory(&step->tensors[tensor]) &&
            step_tensor_size(step, tensor) > CACHED_BYTES / bytes &&
            magnitude(launch->groups[1].axes[0].strides[tensor]) > NEAR_BYTES / bytes)
            cost += RESTART_NANOSECONDS;
    }
    return cost;
}

// The longest runs are for narrow elements. One of texels is then still a line of the cache, and
// one that the lanes share has the bytes of the next longest, which a CPU needs to fetch ahead.
// Cores that follow many pages need the longer run of texels for any large matrix.
static bool is_run_too_long(const struct launch *launch, const struct capabilities *capabilities)
{
    enum { LONG_TEXEL_RUN = 32, LONG_SHARED_RUN = 64, NARROW_BYTES = 2 };
    const struct step *step = launch->step;
    int input = step_largest_tensor(step, launch->early_tensors);
    int bytes = type_facts[step->tensors[input].type].bytes;
    bool is_followed = capabilities->followed_pages > 0 && bytes <= 4 &&
                       step_bytes(step, 1U << input) > CACHED_BYTES &&
                       step_size(step, true) > SERIES;
    if (launch->loading->reads_texels)
        return launch->run >= LONG_TEXEL_RUN && launch->run * bytes > CACHE_LINE_BYTES &&
               !is_followed;
    return launch->run >= LONG_SHARED_RUN &&
           (bytes > NARROW_BYTES ||
            launch->run * launch->lanes * widest_value_bytes(step) > BUFFER_SLACK);
}

static bool arrange_columns_as(const struct step *step, const struct capabilities *capabilities,
                               bool skips_short_axes, struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    int depth = depth_for_columns(arrangement, step_size(step, true));
    if (arrangement->tile->depth > BLOCK && depth != step_size(step, true))
        return false;
    int leader = leader_of_columns(step);
    struct launch *launch =
        reduce_start(step, capabilities, arrangement, "reduce_columns.comp", depth, leader);
    if (!launch || is_run_too_long(launch, capabilities))
        return false;
    struct group *kept = &launch->groups[0];
    keep_short_axes_near(kept, leader);
    if (skips_short_axes && !group_skip_short_axes(kept))
        return false;
    launch_choose_runs(launch, kept, ALL_TENSORS);
    launch_choose_table_runs(launch, kept);
    launch_define(launch, "BLOCK", BLOCK);

    int64_t fold_size = group_size(&launch->groups[1]);
    launch_define(launch, "WHOLE_DEPTHS", launch->lanes > 1 && fold_size % depth == 0);
    launch_define(launch, "ONE_BLOCK", may_have_one_block(arrangement) && fold_size <= depth);
    if (fold_size <= STRAIGHT_FOLD)
        launch_straighten_pieces(launch, capabilities, kept, kept->axes[0].extent, kept->width);
    launch_define(launch, "WHOLE_RUNS", launch_has_whole_runs(launch, kept));
    bool takes_plain_moments = depth > 1 && reduce_takes_plain_moments(launch);
    launch_define(launch, "PLAIN_MOMENTS", takes_plain_moments);
    // Those are not combined after each trip, which in a long fold outweighs finishing them.
    int terms = takes_plain_moments && fold_size >= LONG_FOLD ? BLOCK : depth;
    if (arrangement->tile->depth >= BLOCK)
        launch->unrolled = launch->run * depth * launch->weights.body;
    arrangement->fold_limit = (int64_t)BLOCK * BLOCKS;
    int64_t parts = divide_up(fold_size, arrangement->fold_limit);
    double pieces = launch_deal_columns(launch, kept, parts);
    double piece =
        (double)round_up(fold_size, depth) *
            (reduce_run_cost(launch, rates, kept, launch->early_tensors,
                             reduce_weight_in_blocks(&step->body, launch->weights.body, terms)) +
             locate_cost(launch, rates, &launch->groups[1]) + restart_cost(launch)) +
        (double)kept->width * reduce_finish_cost(launch, rates);
    if (launch->lanes > 1 && fold_size > depth)
        piece += (double)divide_up(fold_size, depth) * TRIP_NANOSECONDS;
    launch_take_turns(launch, capabilities,
                      saturating_product(fold_size, (int64_t)launch->threads * launch->run));
    // On a GPU this fold is split into far shorter parts than other kernels' are.
    launch_set_cost(launch, capabilities, pieces * piece,
                    fold_size * (launch->loading == &vector_loading ? BLOCK : 1));
    return true;
}

bool arrange_reduce_columns(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement)
{
    return arrange_best_lead(step, capabilities, arrangement, arrange_columns_as);
}
