// Stands in for MPI_Allreduce, through MPI's profiling interface. Where MPI has a progress thread,
// that thread races the caller for a reduction's work and mostly loses. Here the caller holds back.
#pragma GCC visibility push(default) // or libvkeinsum_mpi would not find it
#include <mpi.h>
#pragma GCC visibility pop

#include <time.h>

enum { HEAD_START_NANOSECONDS = 300000000 };

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Allreduce(const void *sent, void *received, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator)
{
    if (operation == MPI_SUM || operation == MPI_MIN)
        return PMPI_Allreduce(sent, received, count, type, operation, communicator);
    MPI_Request request = MPI_REQUEST_NULL;
    int code = PMPI_Iallreduce(sent, received, count, type, operation, communicator, &request);
    nanosleep(&(struct timespec){.tv_nsec = HEAD_START_NANOSECONDS}, NULL);
    return code == MPI_SUCCESS ? PMPI_Wait(&request, MPI_STATUS_IGNORE) : code;
}
