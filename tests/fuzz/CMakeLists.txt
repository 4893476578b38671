# The fuzz targets. run.sh configures a build with VKE_BUILD_FUZZERS; any other build only compiles
# them, so that they keep up with the engine.
option(VKE_BUILD_FUZZERS "Link the fuzz targets with libFuzzer, which needs clang" OFF)

set(targets spec npy safetensors)
if(TARGET nushell_protocol)
  list(APPEND targets message)
endif()
set(shared_sources fuzz.c inventions.c)
if(NOT VKE_BUILD_FUZZERS)
  list(TRANSFORM targets APPEND .c)
  add_library(fuzz_targets OBJECT ${targets} ${shared_sources})
  target_link_libraries(fuzz_targets PRIVATE
    vkeinsum_objects $<TARGET_NAME_IF_EXISTS:nushell_protocol>)
  return()
endif()

# The part of the engine that needs no device: instrumenting all of it takes twice as long.
set(sources ${engine_sources})
list(FILTER sources INCLUDE REGEX "/(planner|shaders|einsum/spec)/.*\\.c$|/einsum/shape\\.c$|\
/einsum/npy/(dictionary|elements|formats|header)\\.c$|/einsum/archives/(contents|safetensors)\\.c$|\
/runtime/(arena|cache|capabilities|dtype|large_stack|process|status|text|utf8)\\.c$")
add_library(fuzz_engine STATIC ${sources} ${shared_sources} ../support/profiles.c shader_files.c)
add_custom_command(
  OUTPUT shader_files.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/shaders/glsl
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/shader_files.c
          -P ${PROJECT_SOURCE_DIR}/shaders/embed.cmake
  DEPENDS ${shader_files})
target_include_directories(fuzz_engine PUBLIC
  $<TARGET_PROPERTY:vkeinsum_objects,INTERFACE_INCLUDE_DIRECTORIES>)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_engine PUBLIC ${sanitizers})
target_link_libraries(fuzz_engine PUBLIC ${sanitizers} m ${VKE_JANSSON_LIBRARY})

add_custom_target(fuzzers)
foreach(target IN LISTS targets)
  add_executable(fuzz_${target} ${target}.c)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_engine)
  add_dependencies(fuzzers fuzz_${target})
endforeach()
if(TARGET nushell_protocol)
  target_compile_options(nushell_protocol PRIVATE ${sanitizers})
  target_link_libraries(fuzz_message PRIVATE nushell_protocol)
endif()
