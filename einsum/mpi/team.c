#include "team.h"

#include <stdio.h>
#include <stdlib.h>

static _Thread_local char message[MESSAGE_BYTES];

const char *vke_mpi_last_error(void)
{
    return message;
}

vke_status from_mpi(int code)
{
    if (code == MPI_SUCCESS)
        return VKE_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    (void)snprintf(message, sizeof message, "MPI failed: %.900s", text);
    return VKE_ERROR_DEVICE;
}

vke_status team_join(MPI_Comm communicator, struct team *team)
{
    int has_started = 0, has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended || communicator == MPI_COMM_NULL) {
        (void)snprintf(message, sizeof message, "MPI is not running, or the communicator is null");
        return VKE_ERROR_ARGUMENT;
    }
    team->communicator = communicator;
    TRY(from_mpi(MPI_Comm_rank(communicator, &team->rank)));
    return from_mpi(MPI_Comm_size(communicator, &team->size));
}

vke_status team_agree(struct team team, vke_status status, const char *cause)
{
    int own = status == VKE_OK ? team.size : team.rank, culprit = 0, shared = (int)status;
    TRY(from_mpi(MPI_Allreduce(&own, &culprit, 1, MPI_INT, MPI_MIN, team.communicator)));
    if (culprit == team.size)
        return VKE_OK;
    if (culprit == team.rank)
        (void)snprintf(message, sizeof message, "rank %d: %s", team.rank,
                       cause ? cause : vke_last_error());
    TRY(from_mpi(MPI_Bcast(&shared, 1, MPI_INT, culprit, team.communicator)));
    TRY(from_mpi(MPI_Bcast(message, MESSAGE_BYTES, MPI_CHAR, culprit, team.communicator)));
    return (vke_status)shared;
}

vke_status team_require(struct team team, bool condition, vke_status status, const char *cause)
{
    return team_agree(team, condition ? VKE_OK : status, cause);
}

// FNV-1a, a number at a time.
static void mix(uint64_t *hash, int64_t number)
{
    *hash = (*hash ^ (uint64_t)number) * 0x100000001b3U;
}

vke_status team_compare_plans(struct team team, const vke_plan *plan)
{
    const vke_plan_info *info = vke_plan_get_info(plan);
    uint64_t own = 0xcbf29ce484222325U;
    mix(&own, info->dtype);
    mix(&own, info->slices);
    for (int axis = 0; axis < info->rank; axis++)
        mix(&own, info->shape[axis]);
    for (int index = 0; index < info->sliced_label_count; index++) {
        mix(&own, info->sliced_labels[index]);
        mix(&own, info->slice_extents[index]);
    }
    for (const char *letter = info->combine_spec; *letter; letter++)
        mix(&own, *letter);
    uint64_t first = own;
    TRY(from_mpi(MPI_Bcast(&first, 1, MPI_UINT64_T, 0, team.communicator)));
    return team_require(team, own == first, VKE_ERROR_ARGUMENT,
                        "its plan has another result or other slices than that of rank 0");
}

static vke_status open_in_turn(int place, vke_device **device)
{
    const char *named = getenv("VKE_DEVICE");
    if (named && *named)
        return vke_device_open(NULL, device);
    vke_device_list *list = NULL;
    TRY(vke_device_list_create(&list));
    int count = 1;
    while (count < vke_device_list_count(list) &&
           vke_device_list_get(list, count)->kind == vke_device_list_get(list, 0)->kind)
        count++;
    vke_status status = vke_device_open(vke_device_list_get(list, place % count)->selector, device);
    vke_device_list_release(list);
    return status;
}

vke_status vke_mpi_device_open(MPI_Comm communicator, vke_device **device)
{
    struct team team, neighbours;
    if (device)
        *device = NULL;
    TRY(team_join(communicator, &team));
    TRY(team_require(team, device, VKE_ERROR_ARGUMENT, "`device` is null"));
    MPI_Comm machine = MPI_COMM_NULL;
    TRY(from_mpi(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, team.rank, MPI_INFO_NULL,
                                     &machine)));
    vke_status status = team_join(machine, &neighbours);
    MPI_Comm_free(&machine);
    TRY(status);

    vke_device *opened = NULL;
    status = team_agree(team, open_in_turn(neighbours.rank, &opened), NULL);
    if (status == VKE_OK && device)
        *device = opened;
    else
        vke_device_release(opened);
    return status;
}
