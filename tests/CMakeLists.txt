find_package(PkgConfig REQUIRED)
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support_sources})
target_link_libraries(test_support PUBLIC vkeinsum_objects PkgConfig::criterion PkgConfig::jansson)
target_compile_definitions(test_support PUBLIC TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

# For the suites that spend their time compiling shaders, which is about a tenth faster with it.
find_library(VKE_TCMALLOC libtcmalloc_minimal.so.4)
add_library(fast_allocator INTERFACE)
if(VKE_TCMALLOC AND NOT VKE_SANITIZE)
  target_link_libraries(fast_allocator INTERFACE ${VKE_TCMALLOC})
endif()

set(VKE_TESTS_LEFT_OUT "" CACHE STRING "Tests or folders of them to leave out, such as fuzz;spirv")

# These suites spend their time compiling many shaders to check their arithmetic. They are not run
# again with a GPU's least limits, nor those of shaders under a sanitizer, which cannot see into one.
set(arithmetic_of_shaders "elementary|functions|whole_powers|moments|halves")
set(arithmetic_of_einsum "formula_peer|random_formulas|random_specs|vectors|exponents|tables|masks|algebra|factoring|widened")
set(shaders_left_unsanitized "${arithmetic_of_shaders}|reductions|division|casts|kernels|tile_dtypes|nested")
# These check the host's code, and no other device changes what they show.
set(host_suites "spec_language|spec_words|bad_input|npy_peer|archives")
# These put small launches together. On a second stack, their run as a GPU is enough.
set(assembling_suites "slices|tables|plans|exponents|both_ways|factoring|algebra")

# One Criterion program for each folder of the engine.
foreach(suite runtime shaders planner einsum)
  if(suite IN_LIST VKE_TESTS_LEFT_OUT)
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.c)
  add_executable(test_${suite} ${sources} $<TARGET_OBJECTS:vkeinsum_objects>)
  target_link_libraries(test_${suite} PRIVATE test_support fast_allocator)
  set(filter "")
  if(VKE_SANITIZE AND suite STREQUAL shaders)
    set(filter --filter "!(${shaders_left_unsanitized})/*")
  elseif(VKE_SANITIZE AND suite STREQUAL einsum)
    # These spend their time on the device, and the planner's suites take the host's code through
    # such formulas.
    set(filter --filter "!(random_formulas|factoring|distances|masks|algebra)/*")
  elseif(suite STREQUAL einsum AND "host_suites" IN_LIST VKE_TESTS_LEFT_OUT)
    set(filter --filter "!(${host_suites}|${assembling_suites})/*")
  endif()
  add_test(NAME ${suite} COMMAND test_${suite} ${filter})
endforeach()

option(VKE_TEST_STRAIGHT "Run the kernels' tests again, with results of any size straight" OFF)
# Otherwise only large results are written in straight launches, which a current lavapipe alone has.
if(VKE_TEST_STRAIGHT)
  add_test(NAME shaders_as_straight COMMAND test_shaders --filter
           "@(kernels|broadcasts|rows_together|map_rows|short_axes|held|words)/*")
  set_tests_properties(shaders_as_straight PROPERTIES LABELS profiles
                       ENVIRONMENT "VKE_TEST_PROFILE=straight;GALLIVM_PERF=nopt")
  # As on processors whose vectors have 128 bits.
  add_test(NAME straight_in_4_lanes COMMAND test_shaders --filter "@(rows_together|map_rows)/*")
  set_tests_properties(straight_in_4_lanes PROPERTIES LABELS profiles ENVIRONMENT
                       "VKE_TEST_PROFILE=straight;GALLIVM_PERF=nopt;LP_NATIVE_VECTOR_WIDTH=128")
endif()

# Folders that build in a way of their own.
file(GLOB other_lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(list IN LISTS other_lists)
  get_filename_component(folder ${list} DIRECTORY)
  if(NOT folder IN_LIST VKE_TESTS_LEFT_OUT)
    add_subdirectory(${folder})
  endif()
endforeach()
