// The state of logsumexp and softmax for each real type in use.

#define Scaled PER_TYPE(ScaledF32, ScaledF64)

#include "as_f32.glsl"
#include "scaled_fold.glsl"
ScaledF32 decode_scaled_f32(uvec2 stored) { return ScaledF32(decode_f32(stored.x), decode_f32(stored.y)); }
uvec2 encode_scaled_f32(ScaledF32 x) { return uvec2(encode_f32(x.peak), encode_f32(x.sum)); }

#if USES_F64
#include "as_f64.glsl"
#include "scaled_fold.glsl"
ScaledF64 decode_scaled_f64(uvec4 stored) { return ScaledF64(unpack_double(stored, 0), unpack_double(stored, 1)); }
uvec4 encode_scaled_f64(ScaledF64 x) { return encode_two_doubles(dvec2(x.peak, x.sum)); }
#endif
