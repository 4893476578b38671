#include "planner/slicing/bands.h"

#include "planner/slicing/reuse.h"
#include "runtime/numbers.h"

// Of a node.
struct notes {
    bool has_data;  // it depends on more than positions and numbers
    uint64_t reach; // the sliced labels whose index it depends on
};

vke_status bands_propose(struct arena *arena, const struct problem *problem,
                         struct slicing *slicing, int *count)
{
    struct notes *notes = NULL;
    uint64_t compared = 0;
    TRY(ARENA_NEW(arena, notes, problem->formula.count));
    for (int index = 0; index < problem->formula.count; index++) {
        const struct node *node = &problem->formula.nodes[index];
        struct notes *own = &notes[index];
        if (node->kind == NODE_INDEX)
            own->reach = slicing_reach(slicing, &problem->positions[node->slot]);
        own->has_data =
            node->kind != NODE_INDEX && node->kind != NODE_CONSTANT && node->kind != NODE_FUNCTION;
        for (int place = 0; place < node->argument_count; place++) {
            own->has_data |= notes[node->arguments[place]].has_data;
            own->reach |= notes[node->arguments[place]].reach;
        }
        compared |= !own->has_data && function_compares(node->function) ? own->reach : 0;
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
