// Giving every rank the same plan.
#include "team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// So that shares are near equal though slices come in powers of two.
enum { SLICES_PER_RANK = 4 };

// What makes a plan again without a search.
struct recipe {
    int counts[2]; // of pairs in the path, and of sliced labels
    int *path, *labels;
    int64_t *extents;
};

static vke_status find_winner(struct team team, const vke_plan *plan, int *winner)
{
    struct {
        double cost;
        int rank;
    } own = {vke_plan_check(plan) == VKE_OK ? vke_plan_get_info(plan)->multiply_adds : INFINITY,
             team.rank},
      best = own;
    TRY(from_mpi(MPI_Allreduce(&own, &best, 1, MPI_DOUBLE_INT, MPI_MINLOC, team.communicator)));
    *winner = best.rank;
    return VKE_OK;
}

// The caller frees the arrays, even if this fails.
static vke_status share_recipe(struct team team, int winner, const vke_plan_info *info,
                               struct recipe *recipe)
{
    *recipe = (struct recipe){{info->path_length, info->sliced_label_count}};
    TRY(from_mpi(MPI_Bcast(recipe->counts, 2, MPI_INT, winner, team.communicator)));
    int positions = 2 * recipe->counts[0], labels = recipe->counts[1];
    recipe->path = calloc((size_t)positions + 1, sizeof *recipe->path);
    recipe->labels = calloc((size_t)labels + 1, sizeof *recipe->labels);
    recipe->extents = calloc((size_t)labels + 1, sizeof *recipe->extents);
    bool has_room = recipe->path && recipe->labels && recipe->extents;
    TRY(team_require(team, has_room, VKE_ERROR_MEMORY, "out of host memory"));
    if (has_room && team.rank == winner) {
        memcpy(recipe->path, info->path, (size_t)positions * sizeof *recipe->path);
        memcpy(recipe->labels, info->sliced_labels, (size_t)labels * sizeof *recipe->labels);
        memcpy(recipe->extents, info->slice_extents, (size_t)labels * sizeof *recipe->extents);
    }
    TRY(from_mpi(MPI_Bcast(recipe->path, positions, MPI_INT, winner, team.communicator)));
    TRY(from_mpi(MPI_Bcast(recipe->labels, labels, MPI_INT, winner, team.communicator)));
    return from_mpi(MPI_Bcast(recipe->extents, labels, MPI_INT64_T, winner, team.communicator));
}

static vke_status follow_recipe(vke_device *device, vke_plan_params params,
                                const struct recipe *recipe, vke_plan **plan)
{
    params.path = recipe->path;
    params.path_length = recipe->counts[0];
    params.sliced_label_count = recipe->counts[1];
    params.sliced_labels = recipe->labels;
    params.slice_extents = recipe->extents;
    params.min_slices = 0;
    vke_plan_release(*plan);
    return vke_plan_create(device, &params, plan);
}

// The caller releases the plan, even if this fails.
static vke_status plan_together(struct team team, vke_device *device, const vke_plan_params *given,
                                vke_plan **plan)
{
    vke_plan_params params = {0};
    memcpy(&params, given, given->struct_size < sizeof params ? given->struct_size : sizeof params);
    params.struct_size = sizeof params;
    params.seed += (uint64_t)team.rank;
    if (team.size > 1 && params.min_slices == 0)
        params.min_slices = (int64_t)team.size * SLICES_PER_RANK;
    TRY(team_agree(team, vke_plan_create(device, &params, plan), NULL));

    int winner = 0;
    struct recipe recipe;
    TRY(find_winner(team, *plan, &winner));
    vke_status status = share_recipe(team, winner, vke_plan_get_info(*plan), &recipe);
    if (status == VKE_OK)
        status = team_agree(
            team, team.rank == winner ? VKE_OK : follow_recipe(device, params, &recipe, plan),
            NULL);
    free(recipe.path);
    free(recipe.labels);
    free(recipe.extents);
    TRY(status);
    return team_compare_plans(team, *plan);
}

vke_status vke_mpi_plan_create(MPI_Comm communicator, vke_device *device,
                               const vke_plan_params *params, vke_plan **plan)
{
    struct team team;
    if (plan)
        *plan = NULL;
    TRY(team_join(communicator, &team));
    bool is_complete = plan && params && params->struct_size >= sizeof params->struct_size;
    vke_status status = team_require(team, is_complete, VKE_ERROR_ARGUMENT,
                                     "`plan` or `params` is null, or `struct_size` is not set");
    if (status != VKE_OK || !is_complete)
        return status;
    status = plan_together(team, device, params, plan);
    if (status != VKE_OK) {
        vke_plan_release(*plan);
        *plan = NULL;
    }
    return status;
}
