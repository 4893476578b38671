// A step that spreads is one launch where that is faster. Otherwise it is taken apart, into a step
// that stores the finished folds and a map that reads them. NOLINTBEGIN(misc-no-recursion)
#include "planner/schedule.h"
#include "runtime/numbers.h"

#include <stdlib.h>

// The finished folds are the output of `fold`, and the last input of `map`.
struct parts {
    struct step fold, map;
    struct node map_nodes[STEP_MAX_NODES];
};

static void take_apart(const struct step *step, struct parts *parts)
{
    int spread = formula_find_spread(&step->formula);
    int moved = __builtin_popcount(formula_spread_tensors(&step->formula)) - 1;
    int staying = step->tensor_count - 1 - moved, totals = 1 + moved;
    struct step *fold = &parts->fold, *map = &parts->map;
    struct node *nodes = parts->map_nodes;
    *fold = (struct step){{step->formula.nodes, spread}, 1 + staying, step->axis_count};
    *map = (struct step){{nodes, step->formula.count - spread}, 1 + totals, step->axis_count};

    nodes[0] = (struct node){NODE_OPERAND, step->formula.nodes[spread].type, .slot = totals};
    for (int index = 1; index < map->formula.count; index++) {
        nodes[index] = step->formula.nodes[spread + index];
        nodes[index].slot -= nodes[index].kind == NODE_OPERAND ? staying : 0;
        for (int place = 0; place < nodes[index].argument_count; place++)
            nodes[index].arguments[place] -= spread;
    }
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        struct step *part = tensor > 0 && tensor <= staying ? fold : map;
        int slot = tensor > staying ? tensor - staying : tensor;
        part->tensors[slot] = step->tensors[tensor];
        for (int index = 0; index < step->axis_count; index++)
            part->axes[index].strides[slot] = step->axes[index].strides[tensor];
    }

    fold->tensors[0].type = map->tensors[totals].type = nodes[0].type;
    int64_t stride = 1;
    for (int index = 0; index < step->axis_count; index++) {
        const struct step_axis *axis = &step->axes[index];
        fold->axes[index].extent = map->axes[index].extent = axis->extent;
        fold->axes[index].is_folded = axis->is_folded;
        if (!axis->is_folded) {
            fold->axes[index].strides[0] = map->axes[index].strides[totals] = stride;
            stride *= axis->extent;
        }
    }
    step_normalise(fold);
    step_normalise(map);
}

static vke_status schedule_apart(struct scheduler *scheduler, struct step *step,
                                 struct parts *parts)
{
    int64_t rows = step_size(step, false);
    struct step_tensor totals = parts->fold.tensors[0];
    // Only their size in one piece is bounded here. Slicing sees to a memory limit.
    int64_t room = smaller(MAX_PARTIAL_BYTES, scheduler->scratch.max_block_bytes);
    if (rows > larger(room / type_facts[totals.type].bytes, 1))
        return schedule_kept_halves(scheduler, step);
    TRY(scratch_take(&scheduler->scratch, rows, &totals));
    parts->fold.tensors[0] = parts->map.tensors[parts->map.tensor_count - 1] = totals;
    TRY(schedule_thriftily(scheduler, &parts->fold));
    TRY(schedule_thriftily(scheduler, &parts->map));
    scratch_give_back(&scheduler->scratch, totals);
    return VKE_OK;
}

vke_status schedule_spreading(struct scheduler *scheduler, struct step *step)
{
    struct parts *parts = malloc(sizeof *parts);
    if (!parts)
        return fail_host_memory();
    take_apart(step, parts);
    bool is_whole = step_fits_launch(step, scheduler->capabilities) &&
                    choose_whole(scheduler, step, &parts->fold, &parts->map);
    vke_status status =
        is_whole ? emit_arrangement(scheduler) : schedule_apart(scheduler, step, parts);
    free(parts);
    return status;
}
// NOLINTEND(misc-no-recursion)
