// What a GPU's contraction costs, and how its depth is best split. Each compute unit takes its
// share of the blocks, so the last wave takes as long whether it is full or not. More pieces of the
// depth mean more blocks, which may fill the waves better, and more partial results to store.
#include "shaders/kernels/contract_blocks.h"
#include "shaders/kernels/sectors.h"

#include <math.h>

enum {
    // Totals have no second level, which would double their registers, so the depth is split here.
    MAX_DEPTH = 16384,
    LEAST_DEPTH = 64, // of a piece, below which starting and finishing a block is most of its time
    MAX_PIECES = 256, // that are tried; a fold that needs more fills the device anyway
    BUSY_THREADS = 512, // on a compute unit, which then always has a warp that is ready
    RUN_GRANULE = 8,    // a piece of an operand's fastest axis stays aligned at multiples of this
};
// The planner takes fewer rows at a time for partial results of more than half the size of the
// tensors, and so would undo the choice, but it always allows this much.
#define FREE_PARTIAL_BYTES (8 * MIB)

// Nanoseconds for one block: for each depth, and once.
struct block_time {
    double each, once;
    int threads, units;
};

static double waves_time(const struct block_time *time, int64_t blocks, int64_t depth)
{
    int64_t waves = divide_up(blocks, time->units);
    double busy = fmin((double)waves * time->threads / BUSY_THREADS, 1);
    // Half as many threads reach three quarters of the speed, and very few, twice their share.
    return (double)waves * ((double)depth * time->each + time->once) / (busy * (2 - busy));
}

// Tries the pieces that the planner can make: some of the slowest folded axes whole, and the next
// one cut, with a launch for what is left of it.
static void choose_pieces(struct arrangement *arrangement, const struct step *step,
                          const struct rates *rates, const struct block_time *time, double *best)
{
    int64_t blocks = arrangement_main(arrangement)->workgroups, slower = 1;
    int64_t faster = step_size(step, true);
    double partial = (double)step_size(step, false) * type_facts[step->finish.nodes[0].type].bytes;
    double bytes = step_bytes(step, 1U << LEFT | 1U << RIGHT | 1U);
    double room = fmin(fmax(bytes / 2, fmin(bytes, FREE_PARTIAL_BYTES)), MAX_PARTIAL_BYTES);
    int64_t most = (int64_t)fmin(room / partial, MAX_PIECES);
    for (int index = step->axis_count - 1; index >= 0 && slower <= most; index--) {
        const struct step_axis *axis = &step->axes[index];
        if (!axis->is_folded)
            continue;
        faster /= axis->extent;
        bool has_runs = magnitude(axis->strides[LEFT]) == 1 || magnitude(axis->strides[RIGHT]) == 1;
        for (int64_t count = 2; count <= smaller(axis->extent, most / slower); count++) {
            int64_t length =
                axis->extent / count - (has_runs ? axis->extent / count % RUN_GRANULE : 0);
            if (length * faster < LEAST_DEPTH)
                break;
            int64_t pieces = slower * (axis->extent / length), rest = axis->extent % length;
            double cost = waves_time(time, blocks * pieces, length * faster) +
                          rates->further_launch +
                          (double)pieces * partial * rates->wide_byte / time->units;
            if (rest > 0)
                cost += waves_time(time, blocks * slower, rest * faster) + rates->further_launch;
            if (length * faster <= arrangement->fold_limit && pieces <= most && cost < *best) {
                *best = cost;
                arrangement->wanted_fold = length * faster;
            }
        }
        slower *= axis->extent;
    }
}

void block_launch_estimate(struct arrangement *arrangement, const struct step *step,
                           const struct capabilities *capabilities, struct block block,
                           double speed)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = arrangement_main(arrangement);
    // Each depth of each slice is a loop trip where the driver counts unrolled ones too.
    arrangement->fold_limit = smaller(MAX_DEPTH, capabilities->max_loop_trips / 4);

    double outputs = block.rows * block.columns, finishing = 0;
    struct request_shape row = {&launch->groups[COLUMNS], NULL, block.columns};
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        if (!(launch->early_tensors >> tensor & 1) && tensor_has_memory(&step->tensors[tensor]))
            finishing += request_cost(launch, rates, tensor, row,
                                      launch->access[tensor] == RUN_STRIDED ? 1 : launch->run);
    struct block_time time = {
        outputs * instruction_cost(launch, rates, launch->weights.body) / speed +
            block_fetch_cost(launch, rates, block),
        outputs * (finishing + instruction_cost(launch, rates, launch->weights.finish)) +
            rates->workgroup,
        launch->threads, capabilities->compute_units};
    int64_t depth = step_size(step, true);
    launch_set_cost(launch, capabilities,
                    (double)launch->workgroups * ((double)depth * time.each + time.once), depth);

    bool fits = depth <= arrangement->fold_limit;
    double best =
        fits ? waves_time(&time, launch->workgroups, round_up(depth, block.depth)) : INFINITY;
    arrangement->wanted_fold = fits ? depth : 0;
    if (step->partial_bytes == 0)
        choose_pieces(arrangement, step, rates, &time, &best);
    if (arrangement->wanted_fold > 0)
        launch->cost = best;
}
