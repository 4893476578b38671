add_executable(test_faults faults.c injection.c $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(test_faults PRIVATE test_support)

# The linker sends the engine's calls to each function that injection.c names through it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS injection.c)
file(STRINGS injection.c wrappers REGEX "^WRAP[A-Z_]*\\(")
foreach(wrapper IN LISTS wrappers)
  if(wrapper MATCHES "^WRAP[A-Z_]*\\(([A-Za-z0-9]+)")
    target_link_options(test_faults PRIVATE LINKER:--wrap=${CMAKE_MATCH_1})
  endif()
endforeach()

add_test(NAME faults COMMAND test_faults)
