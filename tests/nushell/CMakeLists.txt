if(NOT TARGET nu_plugin_vulkan_matrix)
  return()
endif()

add_executable(test_nushell_protocol protocol.c)
target_link_libraries(test_nushell_protocol PRIVATE nushell_protocol PkgConfig::criterion)
add_test(NAME nushell/protocol COMMAND test_nushell_protocol)
set_tests_properties(nushell/protocol PROPERTIES LABELS nushell)

find_program(VKE_NU nu DOC "The Nushell that runs the plugin's tests")
file(GLOB scripts CONFIGURE_DEPENDS *.nu)
list(FILTER scripts EXCLUDE REGEX "/support\\.nu$")
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME nushell/${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${VKE_NU}
                                        $<TARGET_FILE:nu_plugin_vulkan_matrix> ${script})
  set_tests_properties(nushell/${name} PROPERTIES LABELS nushell SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
