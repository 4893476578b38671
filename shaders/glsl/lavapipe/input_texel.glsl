// Loads through a buffer of 16-byte texels.
#if !IS_POSITIONS
layout(set = 1, binding = TENSOR) uniform utextureBuffer TEXELS;
#endif
#define READ_WORDS(index) texelFetch(TEXELS, int(tensors[TENSOR].z + (index)))
#define READ_HALF_WORDS(index) unpack_64(READ_WORDS((index) / 2), int((index) % 2))
#define READ_WORD(index) READ_WORDS((index) / 4)[(index) % 4]
#if BYTES == 32
#define READ_ELEMENT(at, ahead) dvec4(decode_two_doubles(READ_WORDS(2 * (at + ahead))), decode_two_doubles(READ_WORDS(2 * (at + ahead) + 1)))
#else
#define READ_ELEMENT(at, ahead) UNPACK(READ_WORDS((at + ahead) / (16 / BYTES)), int((at + ahead) % (16 / BYTES)))
#endif
