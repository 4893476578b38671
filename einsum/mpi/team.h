// The ranks of a communicator, and how they come to share an outcome.
#pragma once

#include <vkeinsum_mpi.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        vke_status tried_status = (call);                                                          \
        if (tried_status != VKE_OK)                                                                \
            return tried_status;                                                                   \
    } while (0)

enum { MESSAGE_BYTES = 1024 };

struct team {
    MPI_Comm communicator;
    int rank, size;
};

vke_status team_join(MPI_Comm communicator, struct team *team);

// Turns what an MPI function returned into a status.
vke_status from_mpi(int code);

// Collective. Returns the status of the first rank that failed. `cause` is this rank's message, or
// null for that of vke_last_error().
vke_status team_agree(struct team team, vke_status status, const char *cause);
// Collective. Fails on all ranks unless the condition holds on all.
vke_status team_require(struct team team, bool condition, vke_status status, const char *cause);
// Collective. Fails unless the plans have the same result and the same slices.
vke_status team_compare_plans(struct team team, const vke_plan *plan);
