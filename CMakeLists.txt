cmake_minimum_required(VERSION 3.22)
project(vkeinsum VERSION 0.1.0 LANGUAGES C DESCRIPTION "Tensor contractions on any Vulkan device")

option(VKE_BUILD_PLUGIN "Build the Nushell plugin" ${PROJECT_IS_TOP_LEVEL})
option(VKE_BUILD_MPI "Build the MPI layer, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(VKE_BUILD_PYTHON "Build the Python package, if Python is found" ${PROJECT_IS_TOP_LEVEL})
option(VKE_BUILD_TESTS "Build the tests" OFF)
option(VKE_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(VKE_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
set(VKE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Once installed, still find a glslang that lies outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wno-missing-field-initializers
                    $<$<BOOL:${VKE_WARNINGS_AS_ERRORS}>:-Werror>)
if(VKE_SANITIZE)
  add_compile_options(-fsanitize=${VKE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${VKE_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
include(runtime/dependencies.cmake)
include(einsum/archives/dependencies.cmake)

file(GLOB_RECURSE shader_files CONFIGURE_DEPENDS shaders/glsl/*)
add_custom_command(
  OUTPUT shader_files.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/shaders/glsl
          -DOUTPUT=${PROJECT_BINARY_DIR}/shader_files.c -P ${PROJECT_SOURCE_DIR}/shaders/embed.cmake
  DEPENDS ${shader_files} shaders/embed.cmake
  COMMENT "Embedding the shaders")

# Everything, with its inner functions still in reach of the tests.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS runtime/*.c shaders/*.c planner/*.c einsum/*.c)
list(FILTER engine_sources EXCLUDE REGEX "/einsum/(nushell|mpi|python)/")
add_library(vkeinsum_objects OBJECT ${engine_sources} ${PROJECT_BINARY_DIR}/shader_files.c)
target_include_directories(vkeinsum_objects PUBLIC ${PROJECT_SOURCE_DIR} einsum/include)
target_compile_definitions(vkeinsum_objects PRIVATE VKE_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(vkeinsum_objects PUBLIC vkeinsum_dependencies)

include(einsum/libraries.cmake)

if(VKE_BUILD_PLUGIN AND EXISTS ${PROJECT_SOURCE_DIR}/einsum/nushell/CMakeLists.txt)
  add_subdirectory(einsum/nushell)
endif()
if(VKE_BUILD_MPI AND EXISTS ${PROJECT_SOURCE_DIR}/einsum/mpi/CMakeLists.txt)
  add_subdirectory(einsum/mpi)
endif()
if(VKE_BUILD_PYTHON AND NOT VKE_SANITIZE)
  add_subdirectory(einsum/python)
endif()
if(VKE_INSTALL)
  include(einsum/packaging/install.cmake)
endif()
if(VKE_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(einsum/packaging/packages.cmake)
endif()
if(VKE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(PROJECT_IS_TOP_LEVEL AND EXISTS ${PROJECT_SOURCE_DIR}/tests/bench)
  add_subdirectory(tests/bench)
endif()
