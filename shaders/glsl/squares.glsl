// The state of norm for each real type in use.

#define Squares PER_TYPE(SquaresF32, SquaresF64)

#include "as_f32.glsl"
#include "squares_fold.glsl"
SquaresF32 decode_squares_f32(uvec2 stored) { return SquaresF32(decode_f32(stored.x), int(stored.y)); }
uvec2 encode_squares_f32(SquaresF32 x) { return uvec2(encode_f32(x.sum), x.field); }

#if USES_F64
#include "as_f64.glsl"
#include "squares_fold.glsl"
SquaresF64 decode_squares_f64(uvec4 stored) { return SquaresF64(packDouble2x32(stored.xy), int(stored.z)); }
uvec4 encode_squares_f64(SquaresF64 x) { return uvec4(unpackDouble2x32(x.sum), x.field, 0); }
#endif
