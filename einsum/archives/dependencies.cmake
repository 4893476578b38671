# Adds libzip and jansson to `vkeinsum_dependencies`. libzip's own CMake package is broken in
# several distributions, where it asks for programs that are packaged apart.

vke_find_headers(VKE_ZIP_HEADERS zip.h libzip-dev)
vke_find_headers(VKE_JANSSON_HEADERS jansson.h libjansson-dev)
find_library(VKE_ZIP_LIBRARY zip REQUIRED)
find_library(VKE_JANSSON_LIBRARY jansson REQUIRED)

list(APPEND VKE_LINKED_LIBRARIES ${VKE_ZIP_LIBRARY} ${VKE_JANSSON_LIBRARY})
target_include_directories(vkeinsum_dependencies SYSTEM INTERFACE
  ${VKE_ZIP_HEADERS} ${VKE_JANSSON_HEADERS})
target_link_libraries(vkeinsum_dependencies INTERFACE ${VKE_ZIP_LIBRARY} ${VKE_JANSSON_LIBRARY})
