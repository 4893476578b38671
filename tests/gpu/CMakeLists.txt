add_library(gpu_survey OBJECT survey.c)
target_link_libraries(gpu_survey PUBLIC vkeinsum_objects)

add_subdirectory(trace)

add_executable(test_gpu blocks.c other_devices.c tracing.c tuned_plans.c tuning.c
               $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(test_gpu PRIVATE test_support fast_allocator gpu_survey gpu_tracer)
# The suite `blocks` is all GPU kernels, so a run under a profile stands for it.
set(VKE_TEST_PROFILES "minimal;gpu" CACHE STRING "The profiles under which the suite runs again")
set(filter "")
if(VKE_TEST_PROFILES)
  set(filter --filter "!(blocks)/*")
endif()
add_test(NAME gpu COMMAND test_gpu ${filter})
# But a CPU that is asked for its matrix units must not widen their operands first.
add_test(NAME gpu_matrices_unposed COMMAND test_gpu --ignore-warnings --filter "blocks/both_products*")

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

add_executable(write_shaders write_shaders.c ../support/profiles.c
               $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(write_shaders PRIVATE gpu_survey)
find_program(VKE_SPIRV_VAL spirv-val REQUIRED)
set(VKE_OLD_GLSLANG "" CACHE STRING "An older glslangValidator, whose SPIR-V is validated too")
if(NOT spirv IN_LIST VKE_TESTS_LEFT_OUT)
  add_test(NAME spirv COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/validate_spirv.sh
           $<TARGET_FILE:write_shaders> ${VKE_SPIRV_VAL} ${VKE_OLD_GLSLANG})
endif()

add_library(rough_arithmetic MODULE rough_arithmetic.c)
target_include_directories(rough_arithmetic SYSTEM PRIVATE ${VKE_VULKAN_HEADERS})
target_link_libraries(rough_arithmetic PRIVATE ${VKE_VULKAN_LIBRARY})

# Runs one of the test programs as another device, which divides as badly as a GPU may.
function(add_profile_test name program profile environment)
  # Cases that need a missing dtype are counted in a warning.
  add_test(NAME ${name} COMMAND test_${program} --ignore-warnings ${ARGN})
  list(APPEND environment VKE_TEST_PROFILE=${profile} LD_PRELOAD=$<TARGET_FILE:rough_arithmetic>
       GALLIVM_PERF=nopt)
  set_tests_properties(${name} PROPERTIES LABELS profiles ENVIRONMENT "${environment}")
endfunction()

# Where a CPU emulates a GPU's kernels this is slow, so each build takes the profiles that it is
# asked for. Of this folder's suites, the others make up their own devices or try every tile again.
# With the least limits, the suite `kernels` stands for other dtypes, nests and folds of columns.
foreach(profile IN LISTS VKE_TEST_PROFILES)
  foreach(program einsum shaders gpu runtime)
    set(filter "!(${host_suites})/*")
    if(profile STREQUAL minimal AND DEFINED arithmetic_of_${program})
      set(filter "!(${host_suites}|${arithmetic_of_${program}}|tile_dtypes|nested)/!(down_*|in_the_contraction_*)")
    elseif(program STREQUAL gpu)
      set(filter "@(blocks|tuned_plans)/*")
    endif()
    add_profile_test(${program}_as_${profile} ${program} ${profile} "" --filter ${filter})
  endforeach()
endforeach()

# A current lavapipe has a lane for each 32 bits of the vector width that it is told to use.
set(VKE_TEST_SUBGROUPS "" CACHE STRING "Other subgroup sizes to run the GPU kernels at")
foreach(lanes IN LISTS VKE_TEST_SUBGROUPS)
  math(EXPR width "${lanes} * 32")
  add_profile_test(subgroups_of_${lanes} shaders gpu
                   "LP_NATIVE_VECTOR_WIDTH=${width};VKE_TEST_SUBGROUP_SIZE=${lanes}"
                   --filter "@(kernels/*|broadcasts/*|reductions/*_rows*)")
endforeach()
