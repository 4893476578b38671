// Writing a tensor other than 0, whose elements have 4 bytes or more.

void STORE(uint at, Value value) { Memory(ADDRESS_OF(TENSOR)).elements[at] = to_moved(ENCODE(value)); }

#undef STORE
#undef ENCODE
#include "tensor_end.glsl"
