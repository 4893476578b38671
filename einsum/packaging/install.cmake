# What `cmake --install` lays out. All of it finds the rest by relative paths, so a prefix can move.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/vkeinsum)

# What users of the static library link, by name: their glslang may lie elsewhere than ours did.
set(static_flags "")
foreach(library IN LISTS VKE_LINKED_LIBRARIES)
  get_filename_component(folder ${library} DIRECTORY)
  if(folder AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND static_flags -L${folder})
  endif()
  get_filename_component(name ${library} NAME_WE)
  string(REGEX REPLACE "^lib" "" name ${name})
  list(APPEND static_flags -l${name})
endforeach()
list(REMOVE_DUPLICATES static_flags)
target_link_libraries(vkeinsum_static INTERFACE "$<INSTALL_INTERFACE:${static_flags}>")

install(TARGETS vkeinsum vkeinsum_static EXPORT vkeinsum)
if(TARGET nu_plugin_vulkan_matrix)
  install(TARGETS nu_plugin_vulkan_matrix)
endif()

# In the source tree types.h is a link into runtime/.
install(DIRECTORY einsum/include/ TYPE INCLUDE PATTERN types.h EXCLUDE)
install(FILES runtime/types.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/vkeinsum)

install(EXPORT vkeinsum NAMESPACE vkeinsum:: FILE vkeinsum-targets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(vkeinsum-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/vkeinsum-config.cmake
              ${PROJECT_BINARY_DIR}/vkeinsum-config-version.cmake DESTINATION ${package_folder})

list(JOIN static_flags " " static_flags)
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/vkeinsum.pc.in vkeinsum.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/vkeinsum.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
