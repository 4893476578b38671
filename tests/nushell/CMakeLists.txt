if(NOT TARGET nu_plugin_vulkan_matrix)
  return()
endif()

add_executable(test_nushell_protocol protocol.c)
target_link_libraries(test_nushell_protocol PRIVATE nushell_protocol PkgConfig::criterion)
add_test(NAME nushell/protocol COMMAND test_nushell_protocol)
set_tests_properties(nushell/protocol PROPERTIES LABELS nushell)

# The plugin on a device without i64, for the scripts whose names say so.
add_executable(nu_plugin_without_i64 without_i64.c $<TARGET_OBJECTS:nushell_commands>)
target_link_libraries(nu_plugin_without_i64 PRIVATE nushell_protocol vkeinsum_static m)
target_include_directories(nu_plugin_without_i64 PRIVATE
  $<TARGET_PROPERTY:vkeinsum_objects,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(nu_plugin_without_i64 PRIVATE LINKER:--wrap=vkGetPhysicalDeviceFeatures2)

find_program(VKE_NU nu DOC "The Nushell that runs the plugin's tests")
file(GLOB scripts CONFIGURE_DEPENDS *.nu)
list(FILTER scripts EXCLUDE REGEX "/support\\.nu$")
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  set(plugin nu_plugin_vulkan_matrix)
  if(name MATCHES "_without_i64$")
    set(plugin nu_plugin_without_i64)
  endif()
  add_test(NAME nushell/${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${VKE_NU}
                                        $<TARGET_FILE:${plugin}> ${script})
  set_tests_properties(nushell/${name} PROPERTIES LABELS nushell SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
