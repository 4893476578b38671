// u8 and i8, which are i32 in registers. They are reached through the words that hold them, so no
// device needs 8-bit storage. What is read may have other bytes above its own.

#define Memory_8 Memory_32

uint unpack_8(uvec4 words, int place) { return words[place / 4] >> place % 4 * 8; }
void pack_8(inout uvec4 words, int place, uint stored) { words[place / 4] |= (stored & 0xffu) << place % 4 * 8; }

int decode_u8(uint stored) { return int(stored & 0xffu); }
int decode_i8(uint stored) { return int(stored << 24) >> 24; }
uint encode_u8(int value) { return uint(clamp(value, 0, 255)); }
uint encode_i8(int value) { return uint(clamp(value, -128, 127)); }

// Other invocations may be storing the word's other bytes. Their order makes no difference.
void store_in_word(Memory_32 words, uint index, uint mask, uint bits) {
    atomicAnd(words.elements[index], ~mask);
    atomicOr(words.elements[index], bits & mask);
}

void store_byte(Memory_32 words, uint at, uint stored) { store_in_word(words, at / 4, 0xffu << at % 4 * 8, stored << at % 4 * 8); }
