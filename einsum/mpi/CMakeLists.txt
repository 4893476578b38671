# libvkeinsum_mpi, where there is an MPI. It is a component of its own, so that nothing else
# depends on one.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "No MPI was found, so libvkeinsum_mpi is not built")
  return()
endif()

add_library(vkeinsum_mpi SHARED team.c plan.c run.c exponents.c)
add_library(vkeinsum::vkeinsum_mpi ALIAS vkeinsum_mpi)
target_link_libraries(vkeinsum_mpi PUBLIC vkeinsum MPI::MPI_C PRIVATE Threads::Threads)
target_include_directories(vkeinsum_mpi PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(vkeinsum_mpi PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH $ORIGIN)

install(TARGETS vkeinsum_mpi EXPORT vkeinsum-mpi COMPONENT mpi)
install(FILES include/vkeinsum_mpi.h TYPE INCLUDE COMPONENT mpi)
install(EXPORT vkeinsum-mpi FILE vkeinsum-mpi-targets.cmake NAMESPACE vkeinsum::
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/vkeinsum COMPONENT mpi)
