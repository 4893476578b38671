find_package(PkgConfig REQUIRED)
pkg_check_modules(mpack REQUIRED IMPORTED_TARGET GLOBAL mpack)

# The wire protocol knows nothing of tensors, so tests and fuzzers can link it alone.
file(GLOB protocol_sources CONFIGURE_DEPENDS protocol/*.c)
add_library(nushell_protocol STATIC ${protocol_sources})
target_include_directories(nushell_protocol PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(nushell_protocol PUBLIC PkgConfig::mpack Threads::Threads)

file(GLOB command_sources CONFIGURE_DEPENDS commands/*.c display/*.c)
# The tests link these a second time, to a device that has less.
add_library(nushell_commands OBJECT main.c ${command_sources})
target_link_libraries(nushell_commands PRIVATE nushell_protocol vkeinsum_static)
add_executable(nu_plugin_vulkan_matrix $<TARGET_OBJECTS:nushell_commands>)
target_link_libraries(nu_plugin_vulkan_matrix PRIVATE nushell_protocol vkeinsum_static m)
