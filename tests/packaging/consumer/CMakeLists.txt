# A user's project. It takes vkeinsum from the git URL in REPOSITORY, or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(vkeinsum GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(vkeinsum)
else()
  find_package(vkeinsum 0.1 REQUIRED)
endif()

add_executable(shared main.c)
target_link_libraries(shared PRIVATE vkeinsum::vkeinsum)
add_executable(static main.c)
target_link_libraries(static PRIVATE vkeinsum::vkeinsum_static)

if(WITH_MPI)
  find_package(vkeinsum 0.1 REQUIRED COMPONENTS mpi)
  add_executable(with_mpi with_mpi.c)
  target_link_libraries(with_mpi PRIVATE vkeinsum::vkeinsum_mpi)
endif()
