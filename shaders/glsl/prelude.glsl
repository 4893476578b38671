// What every shader starts with. The generator has defined the upper-case names used here.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#if VIEW_UNIT || (LANES > 1 && (USES_COMPLEX || USES_SCALED) && USES_F64)
#extension GL_KHR_shader_subgroup_ballot : require
#endif
#if USES_16_BIT
#extension GL_EXT_shader_16bit_storage : require
#endif
#if USES_16_BIT && HAS_INT16
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#endif
#if USES_I64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif

// SignedZeroInfNanPreserve. Without it a driver may assume that no such values occur.
#if KEEPS_F32_SPECIALS
spirv_execution_mode(capabilities = [4466], 4461, 32);
#endif
#if KEEPS_F64_SPECIALS && USES_F64
spirv_execution_mode(capabilities = [4466], 4461, 64);
#endif

// DenormPreserve, which binds unpackHalf2x16() too.
#if KEEPS_F16_SUBNORMALS && USES_16_BIT
spirv_execution_mode(capabilities = [4464], 4459, 16);
#if SUBNORMALS_GO_TOGETHER && USES_F64
spirv_execution_mode(capabilities = [4464], 4459, 64);
#endif
#endif

// RoundingModeRTE. Without it a driver may round arithmetic and conversions towards zero.
#if ROUNDS_F16_TO_EVEN && USES_16_BIT
spirv_execution_mode(capabilities = [4467], 4462, 16);
#endif
#if ROUNDS_F32_TO_EVEN
spirv_execution_mode(capabilities = [4467], 4462, 32);
#endif
#if ROUNDS_F64_TO_EVEN && USES_F64
spirv_execution_mode(capabilities = [4467], 4462, 64);
#endif

#define UNROLL [[unroll]]
#define ROLLED [[dont_unroll]]
#define BRANCH [[dont_flatten]]

// UNROLL is only a hint, and NVIDIA's compiler passes over it for a long body. An array that such a loop indexes
// is then kept in memory, throughout the shader. So the loop takes from the array's front, and ends each trip with
// this, which costs nothing where it is unrolled.
#define MOVE_UP(array, count)                                                  \
    UNROLL for (int moved = 0; moved < array.length() - (count); moved++)      \
        array[moved] = array[moved + (count)]

layout(local_size_x = THREADS * max(SUBGROUPS, 1)) in;

#include "parameters.glsl"
#include "storage.glsl"
#include "shuffles.glsl"
#if LANES > 1
#include "lavapipe/words_in_lanes.glsl"
#endif
#if LANES > 1 && (USES_COMPLEX || USES_SCALED)
#include "lavapipe/parts_in_lanes.glsl"
#endif
#include "arithmetic.glsl"
