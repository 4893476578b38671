vke_find_headers(VKE_SPIRV_HEADERS spirv/unified1/spirv.h spirv-headers)
add_library(gpu_tracer OBJECT builder.c flow.c lanes.c machine.c memory.c module.c prune.c shader.c
            traffic.c values.c)
target_include_directories(gpu_tracer SYSTEM PRIVATE ${VKE_SPIRV_HEADERS})
target_link_libraries(gpu_tracer PUBLIC vkeinsum_objects)

add_executable(trace_launches main.c ../../support/profiles.c $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(trace_launches PRIVATE gpu_tracer gpu_survey PkgConfig::jansson)

# The made-up devices have matrix units, and so need a current glslang.
if(VKE_OLD_GLSLANG)
  add_test(NAME trace_verdicts COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/verdicts.sh
           $<TARGET_FILE:trace_launches>)
endif()
