# What `cpack` makes: a tarball, and a .deb where Debian's tools are at hand.
set(CPACK_GENERATOR TGZ)
find_program(VKE_SHLIBDEPS dpkg-shlibdeps)
if(VKE_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The vkeinsum project")
set(CPACK_PACKAGE_DESCRIPTION
    "A C library and a Nushell plugin that run einsum specs as tiled compute shaders.")
set(CPACK_PACKAGE_FILE_NAME vkeinsum-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
# Everything but the component `mpi`, which would tie the packages to one implementation of MPI.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} vkeinsum Unspecified /)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# A driver may also come from outside the package manager, as NVIDIA's often does.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
# For linking the static library, and for vkeinsum_vulkan.h.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "glslang-dev, libvulkan-dev, libzip-dev, libjansson-dev")

include(CPack)
