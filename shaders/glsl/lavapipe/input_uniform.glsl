// Loads from an address that all lanes share. The sum is made in 64 bits so that LLVM can see that
// neighbouring elements are neighbours.
#if BYTES == 1
#define READ_MOVED(at, ahead) (Memory_32(addresses[TENSOR] + uint64_t((at) + (ahead) & ~3u)).elements[0] >> ((at) + (ahead)) % 4 * 8)
#else
#define READ_MOVED(at, ahead) Moved(Memory(addresses[TENSOR] + uint64_t(at) * BYTES).elements[ahead])
#endif
#if PART_BYTES == 4
// Each part by itself, so that it can be broadcast straight from memory.
#define READ_PART(at, ahead) Memory_32(addresses[TENSOR] + uint64_t(at) * BYTES).elements[ahead]
#define READ_ELEMENT(at, ahead) uvec2(READ_PART(at, 2 * (ahead)), READ_PART(at, 2 * (ahead) + 1))
#else
#define READ_ELEMENT(at, ahead) to_stored(WIDENED(READ_MOVED(at, ahead)))
#endif
#undef Moved
#if BYTES == 2 && HAS_INT16
// LLVM makes no vector load of elements that are widened one by one.
#define Moved uint16_t
#elif BYTES <= 4
#define Moved uint
#elif BYTES == 8
#define Moved Moved_64
#elif BYTES == 16
#define Moved Moved_128
#else
#define Moved dvec4
#endif
