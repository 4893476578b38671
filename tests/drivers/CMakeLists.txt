# Tests that watch what the engine asks of the driver, or have the driver answer as another would.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_drivers ${sources} $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(test_drivers PRIVATE test_support)

# The linker sends the engine's calls to each function that a source names through its wrapper.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(STRINGS ${source} wrappers REGEX "^WRAP\\(")
  foreach(wrapper IN LISTS wrappers)
    if(wrapper MATCHES "^WRAP\\(([A-Za-z0-9]+)")
      target_link_options(test_drivers PRIVATE LINKER:--wrap=${CMAKE_MATCH_1})
    endif()
  endforeach()
endforeach()

add_test(NAME drivers COMMAND test_drivers)
