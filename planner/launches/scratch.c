#include "planner/launches/scratch.h"

#include "runtime/numbers.h"

#include <inttypes.h>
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

vke_status scratch_take(struct scratch *scratch, struct temporary temporary,
                        struct step_tensor *place)
{
    int64_t elements = temporary.elements;
    struct schedule *schedule = scratch->schedule;
    int element_bytes = type_facts[temporary.type].bytes;
    if (elements > scratch->max_block_bytes / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT / element_bytes)
        return fail(VKE_ERROR_LIMIT,
                    "an intermediate result of %.3g bytes is beyond this device's limit of %" PRId64
                    " for one allocation",
                    (double)elements * element_bytes, scratch->max_block_bytes);

    struct scratch_range range;
    int index = find_gap(scratch, round_up(elements * element_bytes, BUFFER_ALIGNMENT), &range);
    if (scratch->taken_count == scratch->most_taken)
        TRY(ARENA_GROW(scratch->arena, scratch->taken, scratch->most_taken++));
    memmove(&scratch->taken[index + 1], &scratch->taken[index],
            (size_t)(scratch->taken_count++ - index) * sizeof range);
    scratch->taken[index] = range;

    if (range.block == schedule->scratch_count)
        TRY(ARENA_GROW(&schedule->arena, schedule->scratch_bytes, schedule->scratch_count++));
    schedule->scratch_bytes[range.block] = larger(schedule->scratch_bytes[range.block], range.end);
    *place = (struct step_tensor){temporary.type,
                                  STORAGE_OPERANDS + schedule->steps.operand_count + range.block,
                                  range.start / element_bytes};
    return VKE_OK;
}

void scratch_give_back(struct scratch *scratch, struct step_tensor place)
{
    int block = place.storage - STORAGE_OPERANDS - scratch->schedule->steps.operand_count,
        index = 0;
    int64_t start = place.offset * type_facts[place.type].bytes;
    while (scratch->taken[index].block != block || scratch->taken[index].start != start)
        index++;
    memmove(&scratch->taken[index], &scratch->taken[index + 1],
            (size_t)(--scratch->taken_count - index) * sizeof *scratch->taken);
}

vke_status scratch_give_place(struct scratch *scratch, struct step_tensor tensor,
                              struct step_tensor *places)
{
    int number = tensor.temporary - 1;
    return number >= 0 && places[number].storage == 0
               ? scratch_take(scratch, scratch->schedule->steps.temporaries[number],
                              &places[number])
               : VKE_OK;
}

void scratch_free_place(struct scratch *scratch, struct step_tensor *place)
{
    if (place->storage != 0)
        scratch_give_back(scratch, *place);
    place->storage = 0;
}

void scratch_resolve(struct step *step, const struct step_tensor *places)
{
    for (struct step_tensor *tensor = step->tensors; tensor < step->tensors + step->tensor_count;
         tensor++) {
        if (tensor->temporary == 0)
            continue;
        tensor->storage = places[tensor->temporary - 1].storage;
        tensor->offset += places[tensor->temporary - 1].offset;
        tensor->origin = places[tensor->temporary - 1].offset;
        tensor->temporary = 0;
    }
}
