# Small programs against the shared library, as Criterion would stand between a test and its exit.
foreach(program exit fork stack)
  add_executable(process_${program} ${program}.c)
  target_link_libraries(process_${program} PRIVATE vkeinsum Threads::Threads)
endforeach()
add_executable(process_unload unload.c)
target_include_directories(process_unload PRIVATE ${PROJECT_SOURCE_DIR}/einsum/include)
target_link_libraries(process_unload PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(process_unload vkeinsum)

function(add_process_test program case)
  add_test(NAME process_${program}_${case} COMMAND process_${program} ${case} ${ARGN})
  set_tests_properties(process_${program}_${case} PROPERTIES TIMEOUT 120)
endfunction()

# Without its cache, lavapipe has to start the compiler that exit() tears down.
foreach(case returning handler_before_opening handler_after_opening handler_last other_threads
        callback)
  add_process_test(exit ${case})
  set_property(TEST process_exit_${case} PROPERTY ENVIRONMENT MESA_SHADER_CACHE_DISABLE=true)
endforeach()
foreach(case parents_device own_device closed_parent)
  add_process_test(fork ${case})
endforeach()

# Sanitizers enlarge frames, are run with dlclose() turned off, and may leave their allocator locked
# in the child of a busy parent.
if(NOT VKE_SANITIZE)
  add_process_test(fork busy_parent)
  add_process_test(unload released $<TARGET_FILE:vkeinsum>)
  add_process_test(unload unreleased $<TARGET_FILE:vkeinsum>)
  add_process_test(stack calls)
  add_process_test(stack deep_formulas)
  set_property(TEST process_stack_calls PROPERTY ENVIRONMENT VKE_CACHE_DIR=)
endif()
