// Launches a step in the pieces that its mask asks for.
#include "planner/launches/launcher.h"
#include "planner/launches/masked_pieces.h"

static vke_status launch_masked_pieces(struct launcher *launcher, const struct step *step,
                                       const struct masked_pieces *pieces)
{
    launcher->emitter.schedule->skips_masked_ends = true;
    double runs = launcher->budget.runs;
    launcher->budget.runs *= pieces->count; // as they share their shaders
    for (int index = 0; index < pieces->count; index++) {
        TRY(split_masked_piece(step, pieces, index, launcher->masked_room));
        TRY(launch_parts(launcher, &launcher->masked_room->parts, NULL));
    }
    launcher->budget.runs = runs;
    return VKE_OK;
}

// Folds the `rows` last, if the mask then saves work. Otherwise it launches the step as it is.
static vke_status launch_by_rows(struct launcher *launcher, struct step *step, int rows)
{
    struct step_parts *parts = NULL;
    struct masked_pieces pieces = {0};
    struct step_tensor totals;
    TRY(ARENA_NEW(launcher->scratch.arena, parts, 1));
    split_keeping_axis(step, rows, parts);
    if (parts->temporaries->elements <=
        launcher->limits.partial_bytes / type_facts[parts->temporaries->type].bytes)
        TRY(choose_masked_pieces(&launcher->chooser, &parts->each[0].step, launcher->masked_room,
                                 &pieces));
    if (pieces.count == 0)
        return launch_afresh(launcher, step);
    TRY(scratch_take(&launcher->scratch, *parts->temporaries, &totals));
    for (int index = 0; index < parts->count; index++)
        scratch_resolve(&parts->each[index].step, &totals);
    TRY(launch_masked_pieces(launcher, &parts->each[0].step, &pieces));
    TRY(launch_afresh(launcher, &parts->each[1].step));
    scratch_give_back(&launcher->scratch, totals);
    return VKE_OK;
}

vke_status launch_masked(struct launcher *launcher, struct step *step)
{
    if (!step_may_have_masked_ends(step))
        return launch_afresh(launcher, step);
    struct masked_pieces pieces;
    if (!launcher->masked_room)
        TRY(ARENA_NEW(launcher->scratch.arena, launcher->masked_room, 1));
    TRY(choose_masked_pieces(&launcher->chooser, step, launcher->masked_room, &pieces));
    if (pieces.count > 0)
        return launch_masked_pieces(launcher, step, &pieces);
    int rows = find_folded_rows(step);
    return rows < 0 ? launch_afresh(launcher, step) : launch_by_rows(launcher, step, rows);
}
