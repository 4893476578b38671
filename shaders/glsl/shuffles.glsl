// A value of another lane of the subgroup, for each layout that a total has. All go as words: shuffling
// 64-bit integers is a feature of its own, and lavapipe takes a double through memory, a lane at a time.

float from_lane(float x, uint lane) { return subgroupShuffle(x, lane); }
int from_lane(int x, uint lane) { return subgroupShuffle(x, lane); }
uint from_lane(uint x, uint lane) { return subgroupShuffle(x, lane); }
vec2 from_lane(vec2 x, uint lane) { return subgroupShuffle(x, lane); }
uvec2 from_lane(uvec2 x, uint lane) { return subgroupShuffle(x, lane); }
uvec4 from_lane(uvec4 x, uint lane) { return subgroupShuffle(x, lane); }

// From the lane whose number differs in the bits of `distance`.
float from_partner(float x, uint distance) { return subgroupShuffleXor(x, distance); }
uint from_partner(uint x, uint distance) { return subgroupShuffleXor(x, distance); }
uvec2 from_partner(uvec2 x, uint distance) { return subgroupShuffleXor(x, distance); }
uvec4 from_partner(uvec4 x, uint distance) { return subgroupShuffleXor(x, distance); }

#if USES_I64
int64_t from_lane(int64_t x, uint lane) { return decode_i64(from_lane(encode_i64(x), lane)); }
#endif

#if USES_F64
#if LOADS == LOADS_TEXEL
// The lavapipe that loads so is quicker with a double from a constant lane.
double from_lane(double x, uint lane) { return subgroupShuffle(x, lane); }
#else
double from_lane(double x, uint lane) { return packDouble2x32(from_lane(unpackDouble2x32(x), lane)); }
#endif
dvec2 from_lane(dvec2 x, uint lane) { return dvec2(from_lane(x.x, lane), from_lane(x.y, lane)); }
dvec4 from_lane(dvec4 x, uint lane) { return dvec4(from_lane(x.xy, lane), from_lane(x.zw, lane)); }

double from_partner(double x, uint distance) { return packDouble2x32(from_partner(unpackDouble2x32(x), distance)); }
dvec2 from_partner(dvec2 x, uint distance) { return dvec2(from_partner(x.x, distance), from_partner(x.y, distance)); }
dvec4 from_partner(dvec4 x, uint distance) { return dvec4(from_partner(x.xy, distance), from_partner(x.zw, distance)); }
#endif
