// Shows that the installed MPI layer compiles, links and loads. tests/mpi/ runs it on two ranks.
#include <vkeinsum_mpi.h>

int main(void)
{
    return vke_mpi_last_error() == NULL;
}
