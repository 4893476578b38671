// One contraction shared among the ranks of an MPI communicator. Link libvkeinsum_mpi.
//
// - These functions are collective: every rank calls them, in the same order, after MPI_Init().
// - A failure on one rank is returned on all, with the same status and message.
// - A failure of MPI itself goes to the communicator's error handler. If that returns, the status
//   is VKE_ERROR_DEVICE, and only on the ranks that MPI told.
#ifndef VKEINSUM_MPI_H
#define VKEINSUM_MPI_H

#include <mpi.h>
#include <vkeinsum.h>

#ifdef __cplusplus
extern "C" {
#endif

// The message of this thread's last failure in a function below, which names the rank at fault.
VKE_API const char *vke_mpi_last_error(void);

// Gives each rank a device: $VKE_DEVICE if it is set, and otherwise the ranks of one machine take
// its devices of the best kind in turn.
VKE_API vke_status vke_mpi_device_open(MPI_Comm communicator, vke_device **device);

// Each rank describes the same contraction, and searches with a seed of its own. All end up with
// the cheapest order and its slicing, which has slices for every rank if the labels allow it.
VKE_API vke_status vke_mpi_plan_create(MPI_Comm communicator, vke_device *device,
                                       const vke_plan_params *params, vke_plan **plan);

// Each rank has all the operands, runs its share of the slices, and receives the whole result.
// Progress is that of the device's function, for the rank's own share. Shares that are not
// added are combined on the device, from whichever thread MPI chooses: if it has a progress thread,
// the device's progress and log functions may be called there while this call waits.
VKE_API vke_status vke_mpi_plan_run(MPI_Comm communicator, vke_plan *plan, int count,
                                    vke_tensor *const operands[], vke_tensor **result);
// The same for a plan with `strips_exponent`.
VKE_API vke_status vke_mpi_plan_run_stripped(MPI_Comm communicator, vke_plan *plan, int count,
                                             vke_tensor *const operands[], vke_tensor **mantissa,
                                             vke_tensor **exponent);

#ifdef __cplusplus
}
#endif

#endif
