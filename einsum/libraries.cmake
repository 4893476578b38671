# libvkeinsum, shared and static. Both export the vke_ symbols and nothing else.

add_library(vkeinsum SHARED $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(vkeinsum PRIVATE vkeinsum_dependencies)
target_link_options(vkeinsum PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(vkeinsum PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C)

# An archive hides nothing, so its objects are first joined into one whose inner symbols are local.
add_custom_command(
  OUTPUT vkeinsum.o
  COMMAND ${CMAKE_LINKER} -r -o vkeinsum.o $<TARGET_OBJECTS:vkeinsum_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden vkeinsum.o
  DEPENDS vkeinsum_objects $<TARGET_OBJECTS:vkeinsum_objects>
  COMMAND_EXPAND_LISTS)
add_library(vkeinsum_static STATIC ${PROJECT_BINARY_DIR}/vkeinsum.o)
target_link_libraries(vkeinsum_static INTERFACE "$<BUILD_INTERFACE:${VKE_LINKED_LIBRARIES}>"
                      Threads::Threads)
set_target_properties(vkeinsum_static PROPERTIES OUTPUT_NAME vkeinsum LINKER_LANGUAGE C)

foreach(library vkeinsum vkeinsum_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  add_library(vkeinsum::${library} ALIAS ${library})
endforeach()
