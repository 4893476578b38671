# Defines `vkeinsum_dependencies`: the Vulkan loader, glslang, and two header-only libraries.
# Point CMAKE_PREFIX_PATH at another installation to build against its glslang and Vulkan headers.

function(vke_find_headers variable header package)
  find_path(${variable} ${header})
  if(NOT ${variable})
    message(FATAL_ERROR "${header} was not found. On Debian and Ubuntu, install ${package}.")
  endif()
endfunction()

vke_find_headers(VKE_VULKAN_HEADERS vulkan/vulkan.h libvulkan-dev)
vke_find_headers(VKE_GLSLANG_HEADERS glslang/Public/resource_limits_c.h glslang-dev)
vke_find_headers(VKE_UTHASH_HEADERS uthash.h uthash-dev)
vke_find_headers(VKE_XXHASH_HEADERS xxhash.h libxxhash-dev)
find_library(VKE_VULKAN_LIBRARY vulkan REQUIRED)

# glslang is one shared library or many static ones, depending on its version and packager, and its
# own CMake package is broken in several distributions. So take the parts that lie beside it.
find_library(VKE_GLSLANG_LIBRARY glslang REQUIRED)
get_filename_component(glslang_folder ${VKE_GLSLANG_LIBRARY} DIRECTORY)
set(glslang_parts glslang-default-resource-limits SPIRV glslang)
if(VKE_GLSLANG_LIBRARY MATCHES "\\${CMAKE_STATIC_LIBRARY_SUFFIX}$")
  list(APPEND glslang_parts MachineIndependent GenericCodeGen OSDependent OGLCompiler
       SPIRV-Tools-opt SPIRV-Tools)
endif()
set(VKE_LINKED_LIBRARIES "")
foreach(part IN LISTS glslang_parts)
  find_library(VKE_LIBRARY_${part} ${part} PATHS ${glslang_folder} NO_DEFAULT_PATH)
  if(VKE_LIBRARY_${part})
    list(APPEND VKE_LINKED_LIBRARIES ${VKE_LIBRARY_${part}})
  endif()
endforeach()
list(APPEND VKE_LINKED_LIBRARIES ${VKE_VULKAN_LIBRARY} stdc++ m)

add_library(vkeinsum_dependencies INTERFACE)
target_include_directories(vkeinsum_dependencies SYSTEM INTERFACE
  ${VKE_VULKAN_HEADERS} ${VKE_GLSLANG_HEADERS} ${VKE_UTHASH_HEADERS} ${VKE_XXHASH_HEADERS})
target_link_libraries(vkeinsum_dependencies INTERFACE ${VKE_LINKED_LIBRARIES} Threads::Threads)
