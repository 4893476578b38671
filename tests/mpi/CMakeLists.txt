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
