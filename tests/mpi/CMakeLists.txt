if(NOT TARGET vkeinsum_mpi)
  add_test(NAME mpi COMMAND ${CMAKE_COMMAND} -E echo "skipped: libvkeinsum_mpi is not built")
  set_tests_properties(mpi PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

find_package(MPI QUIET COMPONENTS C)
add_executable(test_mpi two_ranks.c)
target_link_libraries(test_mpi PRIVATE vkeinsum_mpi m)
add_test(NAME mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:test_mpi>)
# MPICH and Open MPI both keep to loopback and shared memory. A hang ends at the timeout.
set(environment HYDRA_IFACE=lo UCX_TLS=self,sm
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
set_tests_properties(mpi PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")

# These settings let MPICH call a reduction's function on its own thread. Other MPIs ignore them.
add_executable(test_mpi_progress_thread two_ranks.c late_wait.c)
target_link_libraries(test_mpi_progress_thread PRIVATE vkeinsum_mpi m)
add_test(NAME mpi/progress_thread COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
                                          $<TARGET_FILE:test_mpi_progress_thread>)
list(APPEND environment MPIR_CVAR_ASYNC_PROGRESS=1 MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=nb
     MPIR_CVAR_DEVICE_COLLECTIVES=none)
set_tests_properties(mpi/progress_thread PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")

# A rank spins while it waits for the other, so each needs a core to itself.
set_tests_properties(mpi mpi/progress_thread PROPERTIES PROCESSORS 2)
