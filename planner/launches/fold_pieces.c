// A fold is split where it passes its kernel's limit, or where its few outputs would leave the
// device idle. A device runs workgroups in waves, and a wave that is not full takes as long as one
// that is. What is left over after the whole pieces takes a launch of its own.
#include "planner/launches/fold_pieces.h"

#include "runtime/numbers.h"

enum {
    MAX_EVEN_GRANULE = 32, // the longest run that a kernel unrolls
    MAX_GPU_GRANULE = 8,   // the longest that a GPU loads at once
    // To keep the device busy, a fold is cut to no less than this, or this share of its limit,
    // below which storing the partial results would cost more than the folding...
    SHORTEST_FOLD = 32,
    SHORTEST_FOLD_SHARE = 16,
    SHORTEST_GPU_NEST = 256, // where each element is a fold, and a row is one thread
    // ...and only if it would take this many times as long as the extra launch.
    LAUNCHES_WORTH_SPLITTING = 4,
    INTERLEAVED_LENGTH = 64, // short, as each piece is the work of only a few threads
    MAX_COUNTS_TRIED = 256,  // in search of a divisor, which bounds the time of planning
};

// In waves: what the launch for a remainder is taken to cost. On a GPU its few threads take as long
// as many would.
#define REMAINDER_WAVES 0.25
#define GPU_REMAINDER_WAVES 1.0
// More pieces mean more partial results, so they must take at most this share of the time.
#define FINER_SHARE 0.95

// The axis to cut, and the lengths that its pieces should and may have.
struct cutting {
    const struct step_axis *axis;
    int64_t wanted, shortest, longest;
    int64_t workgroups, wave; // for each piece; on the device at once
    double remainder_waves;
    int64_t granule;
};

// In the time that a wave takes for one position of the axis.
static double time_with(const struct cutting *cutting, int64_t length)
{
    int64_t extent = cutting->axis->extent;
    int64_t waves = divide_up(extent / length * cutting->workgroups, cutting->wave);
    return ((double)waves + (extent % length != 0) * cutting->remainder_waves) * (double)length;
}

// As equal as alignment allows.
static int64_t aligned_length(const struct cutting *cutting)
{
    int64_t extent = cutting->axis->extent, granule = split_granule(cutting->wanted);
    int64_t most =
        smaller(round_up(cutting->wanted, granule), cutting->longest / granule * granule);
    return smaller(round_up(divide_up(extent, divide_up(extent, most)), granule), extent);
}

static bool keeps_runs_aligned(const struct cutting *cutting, int64_t length)
{
    const struct step_axis *axis = cutting->axis;
    bool has_runs = false;
    for (int tensor = 1; tensor < STEP_MAX_TENSORS; tensor++)
        has_runs |= magnitude(axis->strides[tensor]) == 1;
    return !has_runs || length % smaller(split_granule(length), cutting->granule) == 0;
}

// Looks for a length without a remainder, within a factor of two of the wanted one.
static int64_t best_length(const struct cutting *cutting)
{
    int64_t extent = cutting->axis->extent, best = aligned_length(cutting);
    int64_t wanted_count = divide_up(extent, cutting->wanted);
    int64_t first = larger(wanted_count / 2 + 1, divide_up(extent, cutting->longest));
    int64_t last = smaller(2 * wanted_count, larger(wanted_count, extent / cutting->shortest));
    for (int64_t count = first; count <= smaller(last, first + MAX_COUNTS_TRIED); count++) {
        int64_t length = extent / count;
        if (extent % count == 0 && keeps_runs_aligned(cutting, length) &&
            time_with(cutting, length) <
                time_with(cutting, best) * (length < best && extent % best == 0 ? FINER_SHARE : 1))
            best = length;
    }
    return best;
}

// Sets the lengths as if the whole fold were one axis.
static struct cutting start_cutting(struct arrangement *arrangement,
                                    const struct capabilities *capabilities,
                                    const struct step *step)
{
    const struct launch *launch = arrangement_main(arrangement);
    int64_t limit = arrangement->fold_limit, fold_size = step_size(step, true);
    int64_t shortest = larger(limit / SHORTEST_FOLD_SHARE, SHORTEST_FOLD);
    bool is_gpu = capabilities->kind != VKE_DEVICE_CPU;
    if (is_gpu && step->kind == STEP_NESTED)
        shortest = smaller(shortest, SHORTEST_GPU_NEST);
    int64_t wanted = limit, pieces = launch->wave / launch->workgroups;
    if (pieces >= 2 && fold_size >= 2 * shortest &&
        launch->cost >= LAUNCHES_WORTH_SPLITTING * least_tiled_cost(capabilities))
        wanted = smaller(limit, larger(divide_up(fold_size, pieces), shortest));
    return (struct cutting){step->axes,
                            wanted,
                            shortest,
                            limit,
                            launch->workgroups,
                            launch->wave,
                            is_gpu ? GPU_REMAINDER_WAVES : REMAINDER_WAVES,
                            is_gpu ? MAX_GPU_GRANULE : MAX_EVEN_GRANULE};
}

// Whether a GPU's threads would each read a few bytes, far from their neighbours', unless the
// pieces take turns: the first folded axis then continues a short kept one, in an input that it
// folds.
static bool should_interleave(const struct arrangement *arrangement, const struct step *step,
                              const struct step_axis *folded)
{
    enum { REQUEST_BYTES = 128 };
    if (arrangement->kernel->family != FAMILY_REDUCE || arrangement->kernel->loads != LOADS_VECTOR)
        return false;
    unsigned tensors = formula_tensors(&step->body);
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        for (const struct step_axis *kept = step->axes; !kept->is_folded; kept++)
            if (tensors >> tensor & 1 && tensor_has_memory(&step->tensors[tensor]) &&
                kept->strides[tensor] == 1 && folded->strides[tensor] == kept->extent &&
                kept->extent * type_facts[step->tensors[tensor].type].bytes < REQUEST_BYTES)
                return true;
    return false;
}

bool choose_fold_pieces(struct arrangement *arrangement, const struct capabilities *capabilities,
                        const struct step *step, struct fold_pieces *pieces)
{
    struct cutting cutting = start_cutting(arrangement, capabilities, step);
    bool is_given = arrangement->wanted_fold > 0 && arrangement->wanted_fold <= cutting.longest;
    cutting.wanted = is_given ? arrangement->wanted_fold : cutting.wanted;
    if (step_size(step, true) <= larger(cutting.wanted, 1))
        return false;
    while (!cutting.axis->is_folded)
        cutting.axis++;
    if (cutting.axis->extent >= 2 * INTERLEAVED_LENGTH * INTERLEAVED_LENGTH &&
        should_interleave(arrangement, step, cutting.axis)) {
        *pieces =
            (struct fold_pieces){(int)(cutting.axis - step->axes), INTERLEAVED_LENGTH, true, true};
        return true;
    }
    for (; cutting.axis->extent <= cutting.wanted; cutting.axis++) {
        cutting.wanted /= cutting.axis->extent;
        cutting.shortest = divide_up(cutting.shortest, cutting.axis->extent);
        cutting.longest /= cutting.axis->extent;
    }
    for (const struct step_axis *slower = cutting.axis + 1; slower < step->axes + step->axis_count;
         slower++)
        cutting.workgroups *= slower->extent;
    *pieces = (struct fold_pieces){(int)(cutting.axis - step->axes),
                                   is_given ? cutting.wanted : best_length(&cutting), true};
    return true;
}
