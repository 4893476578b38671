# One test for each C example, and one for each page that may hold whole programs.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/README.md
     ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/examples/*.c)

set(flags -std=gnu11 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/einsum/include
    -I${VKE_VULKAN_HEADERS} $<TARGET_FILE:vkeinsum> -Wl,-rpath,$<TARGET_FILE_DIR:vkeinsum> -lm)
if(VKE_SANITIZE)
  list(APPEND flags -g -fsanitize=${VKE_SANITIZE} -fno-sanitize-recover=all)
endif()

foreach(file IN LISTS files)
  set(path ${PROJECT_SOURCE_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(STRINGS ${path} programs REGEX "^int main\\(")
  file(STRINGS ${path} mpi_includes REGEX "^#include .*mpi\\.h")
  # The tests of the MPI layer run its examples.
  if(programs AND NOT mpi_includes)
    add_test(NAME ${file} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run_programs.sh ${path}
                                  ${VKE_VULKAN_LIBRARY} ${CMAKE_C_COMPILER} ${flags})
    set_tests_properties(${file} PROPERTIES LABELS docs)
  endif()
endforeach()
