#include "einsum/tables.h"

#include "runtime/numbers.h"

#include <string.h>

vke_status tables_create(struct arena *arena, struct run *run, int variant,
                         struct kept_tables *tables)
{
    const struct plan *plan = &run->program->plan;
    const struct step_list *steps = &plan->schedules[variant].steps;
    const struct reuse *reuse = &plan->reuses[variant];
    *tables = (struct kept_tables){plan, variant};
    TRY(ARENA_NEW(arena, tables->is_due, steps->count));
    TRY(ARENA_NEW(arena, tables->is_read, STORAGE_OPERANDS + steps->operand_count));
    TRY(ARENA_NEW(arena, tables->held, reuse->count));
    TRY(ARENA_NEW(arena, tables->buffers, reuse->count));
    for (int index = 0; index < reuse->count; index++) {
        struct table table = reuse->tables[index];
        TRY(ARENA_NEW(arena, tables->held[index], table.entries));
        TRY(run_note_scratch(run, buffer_create(run->device, table.entries * table.entry_bytes,
                                                &tables->buffers[index])));
    }
    return VKE_OK;
}

void tables_destroy(struct kept_tables *tables)
{
    for (int index = 0; tables->buffers && index < tables->plan->reuses[tables->variant].count;
         index++)
        buffer_destroy(tables->buffers[index]);
}

int64_t pieces_key(const struct slicing *slicing, int variant, uint64_t labels,
                   const int64_t *firsts)
{
    int64_t key = 0;
    for (; labels; labels &= labels - 1) {
        int index = __builtin_ctzll(labels);
        struct sliced_label cut = slicing->sliced[index];
        struct piece_range pieces =
            variant == ANY_VARIANT
                ? (struct piece_range){0, divide_up(slicing->problem.extents[cut.label], cut.piece)}
                : slicing_pieces(slicing, variant, index);
        key = key * pieces.count + firsts[cut.label] / cut.piece - pieces.first;
    }
    return key;
}

// Points `place` at the slice's entry. Returns whether that has yet to be computed.
static bool claim_entry(const struct kept_tables *tables, int index, const int64_t *firsts,
                        struct place *place)
{
    const struct slicing *slicing = &tables->plan->slicing;
    struct table table = tables->plan->reuses[tables->variant].tables[index];
    int64_t entry = pieces_key(slicing, tables->variant, table.tabled, firsts),
            before = tables->held[index][entry];
    *place = (struct place){tables->buffers[index], entry * table.entry_bytes};
    tables->held[index][entry] = pieces_key(slicing, tables->variant, table.reach, firsts) + 1;
    return tables->held[index][entry] != before;
}

void tables_look_up(struct kept_tables *tables, const int64_t *firsts, struct place *places)
{
    const struct step_list *steps = &tables->plan->schedules[tables->variant].steps;
    int end = STORAGE_OPERANDS + steps->operand_count;
    int first_table = end - tables->plan->reuses[tables->variant].count;
    memset(tables->is_due, 0, (size_t)steps->count);
    memset(tables->is_read, 0, (size_t)end);
    for (int index = steps->count - 1; index >= 0; index--) {
        const struct step *step = &steps->each[index].step;
        int written = step->tensors[0].storage;
        if (step->tensors[0].temporary == 0)
            tables->is_due[index] =
                written < first_table ||
                (tables->is_read[written] &&
                 claim_entry(tables, written - first_table, firsts, &places[written]));
        for (int slot = step->result_count; tables->is_due[index] && slot < step->tensor_count;
             slot++) {
            const struct step_tensor *input = &step->tensors[slot];
            if (input->temporary > 0)
                tables->is_due[input->temporary - 1] = true;
            else if (tensor_has_memory(input))
                tables->is_read[input->storage] = true;
        }
    }
}
