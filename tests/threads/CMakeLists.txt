# ThreadSanitizer sees only the code that it compiled, so the engine is built once more for it.
if(VKE_SANITIZE)
  return()
endif()
set_source_files_properties(${PROJECT_BINARY_DIR}/shader_files.c PROPERTIES GENERATED ON)
add_executable(test_threads threads.c ${engine_sources} ${PROJECT_BINARY_DIR}/shader_files.c)
add_dependencies(test_threads vkeinsum_objects) # which generates shader_files.c
target_include_directories(test_threads PRIVATE
  $<TARGET_PROPERTY:vkeinsum_objects,INCLUDE_DIRECTORIES>)
target_compile_definitions(test_threads PRIVATE
  $<TARGET_PROPERTY:vkeinsum_objects,COMPILE_DEFINITIONS>)
target_compile_options(test_threads PRIVATE -fsanitize=thread -O0 -g1)
target_link_options(test_threads PRIVATE -fsanitize=thread)
target_link_libraries(test_threads PRIVATE vkeinsum_dependencies)

add_test(NAME threads COMMAND test_threads)
# The driver is not instrumented, so its own synchronisation cannot be seen.
set_tests_properties(threads PROPERTIES ENVIRONMENT
  "TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1;VKE_CACHE_DIR=")
