#include "planner/slicing/bands.h"

#include "planner/graph/origins.h"
#include "planner/slicing/reuse.h"
#include "runtime/numbers.h"

vke_status bands_propose(struct arena *arena, const struct problem *problem,
                         struct slicing *slicing, int *count)
{
    enum origin *origins = NULL;
    uint64_t *reaches = NULL, compared = 0; // the sliced labels whose index a node depends on
    TRY(find_origins(arena, &problem->formula, &origins));
    TRY(ARENA_NEW(arena, reaches, problem->formula.count));
    for (int index = 0; index < problem->formula.count; index++) {
        const struct node *node = &problem->formula.nodes[index];
        if (node->kind == NODE_INDEX)
            reaches[index] = slicing_reach(slicing, &problem->positions[node->slot]);
        for (int place = 0; place < node->argument_count; place++)
            reaches[index] |= reaches[node->arguments[place]];
        if (origins[index] != FROM_DATA && function_compares(node->function))
            compared |= reaches[index];
    }
    int64_t most = 1;
    for (int index = 0; index < slicing->count; index++) {
        struct sliced_label cut = slicing->sliced[index];
        int64_t pieces = problem->extents[cut.label] / cut.piece;
        if (compared >> index & 1 && pieces > most) {
            slicing->banded_label = cut.label;
            most = pieces;
        }
    }
    *count = (int)smaller(most, SLICING_MAX_BANDS);
    return VKE_OK;
}
