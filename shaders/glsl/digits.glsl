// What the passes of a radix sort share. Tensor 1 has dense rows, which are cut into chunks. The counts of a
// row go by the digit's value first, and then by the chunk, so that their scan is where each goes.
const Group CHUNKS = GROUP_0; // all rows' chunks

uint row_length = numbers.x, chunk_length = numbers.y, row_chunks = numbers.z;
uint first_bit = numbers.w & 0xffu, digit_values = 1u << (numbers.w >> 8);

uint digit_of(Value1 element) {
#if BY_POSITION
    uvec2 key = position_of(element);
#else
    uvec2 key = key_of(element);
#endif
    uint shift = first_bit % 32;
    return (first_bit < 32 ? key.x >> shift | key.y << 1 << 31 - shift : key.y >> shift) & digit_values - 1;
}

struct Chunk {
    uint row;        // the offset of its row's first element
    uint first, end; // of its elements, in the row
    uint counts;     // the offset of its count of the digit 0; each next is `row_chunks` further
};

Chunk find_chunk(uint number) {
    uint row = number / row_chunks, own = number - row * row_chunks, first = own * chunk_length;
    return Chunk(row * row_length, first, min(first + chunk_length, row_length), row * row_chunks * digit_values + own);
}

Value1 element_at(Chunk chunk, uint place) { return load_1(offset_in(origin, 1) + chunk.row + place, 0); }

#if PLACES
uint start_of(Chunk chunk, uint digit) { return uint(load_2(offset_in(origin, 2) + chunk.counts + digit * row_chunks, 0)); }
void move_to(Chunk chunk, uint place, Value1 element) { store(offset_in(origin, 0) + chunk.row + place, element); }
#else
void store_count(Chunk chunk, uint digit, uint count) { store(offset_in(origin, 0) + chunk.counts + digit * row_chunks, int(count)); }
#endif
