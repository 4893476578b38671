file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_gradients ${sources} $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(test_gradients PRIVATE test_support fast_allocator)

# Gradients add two folds and no kernel, so only a test of those, and one of sweeps, runs again on a GPU's
# kernels. A sanitizer gets the suites that are mostly host code.
if(VKE_SANITIZE)
  add_test(NAME gradients COMMAND test_gradients --filter "@(costs|calls|sweeps)/*")
elseif(DEFINED CACHE{VKE_TEST_PROFILES} AND VKE_TEST_PROFILES STREQUAL gpu)
  add_test(NAME gradients COMMAND test_gradients --filter "@(ties/best_*|sweeps/ties_*)")
  set_tests_properties(gradients PROPERTIES ENVIRONMENT VKE_TEST_PROFILE=gpu)
else()
  add_test(NAME gradients COMMAND test_gradients)
endif()
