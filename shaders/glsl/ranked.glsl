// The state of argmax and argmin for each ordered type in use.

#define Ordered float
#define Ranked RankedF32
#include "ranked_fold.glsl"
RankedF32 decode_ranked_f32(uvec2 stored) { return RankedF32(decode_f32(stored.x), stored.y); }
uvec2 encode_ranked_f32(RankedF32 x) { return uvec2(encode_f32(x.value), x.position); }

#define Ordered int
#define Ranked RankedI32
#include "ranked_fold.glsl"
RankedI32 decode_ranked_i32(uvec2 stored) { return RankedI32(decode_i32(stored.x), stored.y); }
uvec2 encode_ranked_i32(RankedI32 x) { return uvec2(encode_i32(x.value), x.position); }

#if USES_F64
#define Ordered double
#define Ranked RankedF64
#include "ranked_fold.glsl"
RankedF64 decode_ranked_f64(uvec4 stored) { return RankedF64(packDouble2x32(stored.xy), stored.z); }
uvec4 encode_ranked_f64(RankedF64 x) { return uvec4(unpackDouble2x32(x.value), x.position, 0); }
#endif

#if USES_I64
#define Ordered int64_t
#define Ranked RankedI64
#include "ranked_fold.glsl"
RankedI64 decode_ranked_i64(uvec4 stored) { return RankedI64(decode_i64(stored.xy), stored.z); }
uvec4 encode_ranked_i64(RankedI64 x) { return uvec4(encode_i64(x.value), x.position, 0); }
#endif
