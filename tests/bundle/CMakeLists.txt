# The programs of `./run bundle`; see make.sh.

add_executable(bundle_tune tune.c)
target_link_libraries(bundle_tune PRIVATE vkeinsum)

# The tests that say most about a device and need nothing else, with their files beside them.
file(GLOB sources CONFIGURE_DEPENDS ../support/*.c ../shaders/*.c ../einsum/*vectors.c)
add_executable(bundle_tests EXCLUDE_FROM_ALL ${sources} ../einsum/random_specs.c ../gpu/blocks.c
               $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(bundle_tests PRIVATE vkeinsum_objects PkgConfig::criterion PkgConfig::jansson)
target_compile_definitions(bundle_tests PRIVATE TESTS_FOLDER="tests")
