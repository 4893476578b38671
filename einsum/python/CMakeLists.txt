# The Python package. pyproject.toml builds it for a wheel. In any other build it lies in this
# folder's counterpart, ready for PYTHONPATH.
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "Python's headers were not found. On Debian and Ubuntu, install python3-dev.")
  endif()
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/vkeinsum)
file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
add_library(vkeinsum_python MODULE ${native_sources})
target_link_libraries(vkeinsum_python PRIVATE Python::Module vkeinsum_static)
# Another copy of the library or of glslang in the process must not stand in for ours.
target_link_options(vkeinsum_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(vkeinsum_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS vkeinsum_python DESTINATION vkeinsum)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/vkeinsum vkeinsum/*.py*)
  file(MAKE_DIRECTORY ${package})
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/vkeinsum/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
