// lavapipe moves one component at a time, whatever its width, so there they are as wide as can be.
#define Moved_64 uint64_t
#define Moved_128 u64vec2
uvec2 to_stored(uint64_t moved) { return unpackUint2x32(moved); }
uvec4 to_stored(u64vec2 moved) { return uvec4(unpackUint2x32(moved.x), unpackUint2x32(moved.y)); }
#if LOADS == LOADS_TEXEL
// That lavapipe takes each lane's value from a vector on the stack, and Intel's cores stall on the upper half of one
// of 64 bytes. Of this sum LLVM takes the two words instead, and through max() it cannot go back to a double.
uint64_t to_moved(uvec2 stored) { return uint64_t(max(stored.x, hidden_zero())) + (uint64_t(stored.y) << 32); }
#else
uint64_t to_moved(uvec2 stored) { return packUint2x32(stored); }
#endif
u64vec2 to_moved(uvec4 stored) { return u64vec2(to_moved(stored.xy), to_moved(stored.zw)); }
