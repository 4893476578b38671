// lavapipe moves one component at a time, whatever its width, so there they are as wide as can be.
#define Moved_64 uint64_t
#define Moved_128 u64vec2
uvec2 to_stored(uint64_t moved) { return unpackUint2x32(moved); }
uvec4 to_stored(u64vec2 moved) { return uvec4(unpackUint2x32(moved.x), unpackUint2x32(moved.y)); }
uint64_t to_moved(uvec2 stored) { return packUint2x32(stored); }
u64vec2 to_moved(uvec4 stored) { return u64vec2(packUint2x32(stored.xy), packUint2x32(stored.zw)); }
