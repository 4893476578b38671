#include "planner/scratch.h"

#include "runtime/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct scratch_range {
    int block;
    int64_t start, end;
};

// The first gap that is large enough, and its place among the taken ranges.
static int find_gap(const struct scratch *scratch, int64_t bytes, struct scratch_range *gap)
{
    *gap = (struct scratch_range){0, 0, bytes};
    for (int place = 0;;) {
        const struct scratch_range *next =
            place < scratch->taken_count ? &scratch->taken[place] : NULL;
        bool next_is_here = next && next->block == gap->block;
        if (gap->end <= (next_is_here ? next->start : scratch->max_block_bytes))
            return place;
        *gap = next_is_here ? (struct scratch_range){gap->block, next->end, next->end + bytes}
                            : (struct scratch_range){gap->block + 1, 0, bytes};
        place += next_is_here;
    }
}

vke_status scratch_take(struct scratch *scratch, int64_t elements, struct step_tensor *tensor)
{
    struct plan *plan = scratch->plan;
    int element_bytes = type_facts[tensor->type].bytes;
    if (elements > scratch->max_block_bytes / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT / element_bytes)
        return fail(VKE_ERROR_LIMIT,
                    "an intermediate result of %.3g bytes is beyond this device's limit of %" PRId64
                    " for one allocation",
                    (double)elements * element_bytes, scratch->max_block_bytes);

    struct scratch_range range;
    int place = find_gap(scratch, round_up(elements * element_bytes, BUFFER_ALIGNMENT), &range);
    if (scratch->taken_count == scratch->most_taken)
        TRY(ARENA_GROW(scratch->arena, scratch->taken, scratch->most_taken++));
    memmove(&scratch->taken[place + 1], &scratch->taken[place],
            (size_t)(scratch->taken_count++ - place) * sizeof range);
    scratch->taken[place] = range;

    if (range.block == plan->scratch_count)
        TRY(ARENA_GROW(&plan->arena, plan->scratch_bytes, plan->scratch_count++));
    plan->scratch_bytes[range.block] = larger(plan->scratch_bytes[range.block], range.end);
    tensor->storage = STORAGE_OPERANDS + plan->operand_count + range.block;
    tensor->offset = range.start / element_bytes;
    return VKE_OK;
}

void scratch_give_back(struct scratch *scratch, struct step_tensor tensor)
{
    int block = tensor.storage - STORAGE_OPERANDS - scratch->plan->operand_count, place = 0;
    int64_t start = tensor.offset * type_facts[tensor.type].bytes;
    while (scratch->taken[place].block != block || scratch->taken[place].start != start)
        place++;
    memmove(&scratch->taken[place], &scratch->taken[place + 1],
            (size_t)(--scratch->taken_count - place) * sizeof *scratch->taken);
}

double scratch_rounded(double bytes)
{
    return ceil(bytes / BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
}
