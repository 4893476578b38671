set(ways symbols headers pkg_config find_package fetch_content)
if(TARGET nu_plugin_vulkan_matrix AND VKE_NU)
  list(APPEND ways tarball deb)
endif()
if(TARGET vkeinsum_mpi)
  list(APPEND ways mpi)
endif()

foreach(way IN LISTS ways)
  add_test(NAME packaging_${way}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/prove.sh ${way} ${PROJECT_BINARY_DIR}
                   ${CMAKE_INSTALL_LIBDIR} ${VKE_NU})
  # Installing writes a manifest into the build folder.
  set_tests_properties(packaging_${way} PROPERTIES LABELS packaging SKIP_RETURN_CODE 77
                       RESOURCE_LOCK install)
endforeach()

# Only the proofs build the consumer's sources. This tells clang-tidy how to read them.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/main.c)
target_link_libraries(consumer_sources PRIVATE vkeinsum)
if(TARGET vkeinsum_mpi)
  target_sources(consumer_sources PRIVATE consumer/with_mpi.c)
  target_link_libraries(consumer_sources PRIVATE vkeinsum_mpi)
endif()
