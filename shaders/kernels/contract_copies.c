// Copying an operand before a contraction, where that costs less than fetching it as it is for
// every block. The copy's lines start at sectors, its depth is in the order of the other operand's,
// and its other axes are in the order of the result's.
#include "shaders/kernels/contract_blocks.h"
#include "shaders/kernels/sectors.h"

#include <math.h>

// Gives the axes of a group that the operand has consecutive strides, and returns the next.
static int64_t lay_out(struct step *step, int group, int tensor, int64_t stride)
{
    for (struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++) {
        if (axis->group == group && axis->strides[tensor] != 0) {
            axis->strides[tensor] = stride;
            stride *= axis->extent;
        }
    }
    return stride;
}

static const struct step *add_copy(struct step_parts *parts, struct step *contraction, int tensor,
                                   struct copies copies)
{
    int other = LEFT + RIGHT - tensor, outer = tensor == LEFT ? ROWS : COLUMNS;
    bool is_along_depth = contraction->axes[fastest_axis(contraction, tensor)].is_folded;
    bool follows_other = contraction->axes[fastest_axis(contraction, other)].is_folded &&
                         (tensor == RIGHT || !(copies.tensors >> other & 1));
    axes_sort(contraction->axes, contraction->axis_count,
              (const int[]){[DEPTH] = follows_other ? other : tensor});

    struct part *part = parts_next(parts);
    struct step *copy = part_start(part, contraction, STEP_MAP);
    copy->kind = STEP_PACK;
    part_read(part, REGION_FINISH, contraction->tensors[tensor]);
    part_take_tensor(part, 1, contraction, tensor);
    enum value_type own = copy->tensors[1].type, type = copies.narrows ? copies.narrowed : own;
    int64_t line = lay_out(contraction, is_along_depth ? DEPTH : outer, tensor, 1);
    line = round_up(line, SECTOR_BYTES / type_facts[type].bytes);
    int64_t matrix = lay_out(contraction, is_along_depth ? outer : DEPTH, tensor, line);
    contraction->tensors[tensor] =
        parts_add_temporary(parts, type, lay_out(contraction, BATCH, tensor, matrix));
    part_take_tensor(part, 0, contraction, tensor);
    if (type == own)
        copy->finish.nodes[0].type = copy->tensors[0].type = copy->tensors[1].type = type_bits(own);

    copy->axis_count = 0;
    for (int index = 0; index < contraction->axis_count; index++)
        if (copy->axes[index].strides[0] != 0)
            copy->axes[copy->axis_count++] = copy->axes[index];
    return copy;
}

// The ways to copy, with tiles that any device has room for. The first takes every copy.
static const struct copier {
    bool (*arrange)(const struct step *step, const struct capabilities *capabilities,
                    struct arrangement *arrangement);
    struct tile tile;
} copiers[] = {
    {arrange_map, {.threads = 128, .run = 4, .repeat = 2}},
    {arrange_permute_shared, {.threads = 128, .rows = 32}},
    {arrange_small_blocks, {.threads = 128, .repeat = 8}},
};

// Adds the launch of the cheapest.
static void arrange_copy(const struct step *copy, const struct capabilities *capabilities,
                         struct arrangement *arrangement)
{
    const struct tile *own_tile = arrangement->tile;
    struct weights own_weights = arrangement->weights;
    const struct copier *best = copiers;
    double best_cost = INFINITY;
    arrangement->weights = (struct weights){0};
    for (const struct copier *copier = copiers; copier < copiers + COUNT_OF(copiers); copier++) {
        arrangement->tile = &copier->tile;
        if (!copier->arrange(copy, capabilities, arrangement))
            continue;
        double cost = arrangement->launches[--arrangement->launch_count].cost;
        best = cost < best_cost ? copier : best;
        best_cost = fmin(cost, best_cost);
    }
    arrangement->tile = &best->tile;
    best->arrange(copy, capabilities, arrangement);
    arrangement_main(arrangement)->cost += rates_of(capabilities)->further_launch;
    arrangement->tile = own_tile;
    arrangement->weights = own_weights;
}

struct step *start_copied_contraction(const struct step *step,
                                      const struct capabilities *capabilities, struct copies copies,
                                      struct arrangement *arrangement)
{
    struct step_parts *parts = &arrangement->parts;
    arrangement->launch_count = parts->count = parts->temporary_count = 0;
    struct step *contraction = contraction_copy(&parts->each[__builtin_popcount(copies.tensors)],
                                                step, block_exchanges(step));
    for (int tensor = LEFT; tensor <= RIGHT; tensor++)
        if (copies.tensors >> tensor & 1)
            arrange_copy(add_copy(parts, contraction, tensor, copies), capabilities, arrangement);
    parts_next(parts);
    return contraction;
}

// Scratch memory stays within the size of the operands and the result.
static bool copies_fit(const struct step *step, const struct capabilities *capabilities,
                       const struct step_parts *parts)
{
    double room = step_bytes(step, 1U << LEFT | 1U << RIGHT | (step->partial_bytes == 0)) -
                  (double)step->partial_bytes;
    for (int index = 0; index < parts->temporary_count; index++) {
        struct temporary copy = parts->temporaries[index];
        double bytes = (double)copy.elements * type_facts[copy.type].bytes;
        room -= bytes;
        if (bytes >
            (double)smaller(capabilities->max_span_bytes, capabilities->max_allocation_bytes))
            return false;
    }
    return parts->temporary_count == 0 || room >= -(double)NEGLIGIBLE_SCRATCH_BYTES;
}

// Whether either operand is fetched other than in wide loads of whole sectors.
static bool fetches_badly(const struct launch *launch)
{
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        int bytes = type_facts[launch->step->tensors[tensor].type].bytes;
        struct request_shape sector = {block_fetch_direction(launch, tensor), NULL,
                                       SECTOR_BYTES / bytes};
        if ((launch->access[tensor] != RUN_WIDE && launch->run > 1) ||
            request_bytes(launch, tensor, sector) > bytes)
            return true;
    }
    return false;
}

bool arrange_best_copies(const struct step *step, const struct capabilities *capabilities,
                         struct copies needed, struct arrangement *arrangement,
                         arrange_copied *arrange)
{
    if (!arrange(step, capabilities, needed, arrangement) ||
        !copies_fit(step, capabilities, &arrangement->parts))
        return false;
    double best_cost = arrangement_cost(arrangement, capabilities);
    if (best_cost < rates_of(capabilities)->further_launch ||
        !fetches_badly(arrangement_main(arrangement)))
        return true;
    // A copy of either operand can mend the other's fetching.
    struct copies best = needed, tried = needed;
    for (tried.tensors = 1U << LEFT; tried.tensors <= (1U << LEFT | 1U << RIGHT);
         tried.tensors += 1U << LEFT) {
        if ((tried.tensors & needed.tensors) == needed.tensors &&
            arrange(step, capabilities, tried, arrangement) &&
            copies_fit(step, capabilities, &arrangement->parts) &&
            arrangement_cost(arrangement, capabilities) < best_cost) {
            best = tried;
            best_cost = arrangement_cost(arrangement, capabilities);
        }
    }
    return arrange(step, capabilities, best, arrangement);
}
