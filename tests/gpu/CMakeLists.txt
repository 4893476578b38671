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

# The engine's whole suite, as other devices. Where a CPU emulates a GPU's kernels this is slow, so
# each build takes the profiles that it is asked for.
set(VKE_TEST_PROFILES "minimal;gpu" CACHE STRING "The profiles under which the suite runs again")
foreach(profile IN LISTS VKE_TEST_PROFILES)
  foreach(program einsum shaders gpu planner runtime)
    # Cases that need a missing dtype are counted in a warning.
    add_test(NAME ${program}_as_${profile} COMMAND test_${program} --ignore-warnings)
    set_tests_properties(${program}_as_${profile} PROPERTIES LABELS profiles
                         ENVIRONMENT VKE_TEST_PROFILE=${profile})
  endforeach()
endforeach()
