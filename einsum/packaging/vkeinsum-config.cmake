# find_package(vkeinsum) defines vkeinsum::vkeinsum and vkeinsum::vkeinsum_static.
# The component `mpi` adds vkeinsum::vkeinsum_mpi, where that was built.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/vkeinsum-targets.cmake)

foreach(vkeinsum_component IN LISTS vkeinsum_FIND_COMPONENTS)
  if(vkeinsum_component STREQUAL mpi AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/vkeinsum-mpi-targets.cmake)
    find_dependency(MPI COMPONENTS C)
    include(${CMAKE_CURRENT_LIST_DIR}/vkeinsum-mpi-targets.cmake)
    set(vkeinsum_mpi_FOUND TRUE)
  elseif(vkeinsum_FIND_REQUIRED_${vkeinsum_component})
    set(vkeinsum_FOUND FALSE)
    set(vkeinsum_NOT_FOUND_MESSAGE "This vkeinsum has no component '${vkeinsum_component}'.")
  endif()
endforeach()
