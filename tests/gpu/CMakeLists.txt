add_library(gpu_survey OBJECT survey.c)
target_link_libraries(gpu_survey PUBLIC vkeinsum_objects)

add_executable(test_gpu blocks.c other_devices.c tuning.c $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(test_gpu PRIVATE test_support gpu_survey)
add_test(NAME gpu COMMAND test_gpu)

add_executable(print_shader_stats shader_stats.c ../support/profiles.c
               $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(print_shader_stats PRIVATE gpu_survey)
find_file(VKE_RADEON_DRIVER NAMES radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json radeon_icd.json
          PATHS /usr/share/vulkan/icd.d DOC "The manifest of Mesa's driver for AMD GPUs")
set(VKE_RADEON_CHIP navi21 CACHE STRING "The chip that shader_stats compiles for")
add_custom_target(
  shader_stats
  COMMAND ${CMAKE_COMMAND} -E env VK_ICD_FILENAMES=${VKE_RADEON_DRIVER}
          RADV_FORCE_FAMILY=${VKE_RADEON_CHIP} $<TARGET_FILE:print_shader_stats>
  USES_TERMINAL)

# Under each profile, the tests that it changes most. What is left out is slow where a CPU emulates
# barriers, or generates the same shaders as without a profile.
function(add_profile_test profile program tests)
  # Cases that need a missing dtype are counted in a warning.
  add_test(NAME ${program}_as_${profile}
           COMMAND test_${program} --ignore-warnings --filter "@(${tests})")
  set_tests_properties(${program}_as_${profile} PROPERTIES LABELS profiles
                       ENVIRONMENT VKE_TEST_PROFILE=${profile})
endfunction()

set(splitting "large/folds_*|large/more_*|large/steps_*")
add_profile_test(gpu einsum "${splitting}|known_values/long_*|known_values/matmul_*|random_specs/larger_*")
add_profile_test(gpu shaders "numbers/*|reductions/long_*|reductions/in_the_*")
add_profile_test(minimal einsum "${splitting}|operations/*|vectors/formulas|vectors/dtypes")
add_profile_test(minimal shaders "kernels/*|casts/*|numbers/*|reductions/long_*")
