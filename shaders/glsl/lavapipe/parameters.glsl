// Within a loop or a branch lavapipe reads a uniform slowly, so all are read up front. Arrays go element
// by element, as glslang 12 gives a whole array's copy the block's layout, which is invalid SPIR-V.
//
// So is whatever two loops would both work out. Mesa 26 would have the second take it from the first, which
// then keeps it in memory and blends it with a mask at every trip.
uvec4[8] read_tensors() {
    uvec4 read[8];
    UNROLL for (int index = 0; index < 8; index++)
        read[index] = uvec4(unpackUint2x32(parameters.given_tensors[index].address), parameters.given_tensors[index].rest);
    return read;
}

Axis[AXES] read_axes() {
    Axis read[AXES];
    UNROLL for (int index = 0; index < AXES; index++) {
        read[index] = parameters.given_axes[index];
        read[index].extent |= LOADS == LOADS_UNIFORM ? hidden_zero() : 0;
    }
    return read;
}

// Mesa 22 goes through an access a lane at a time, and takes each lane's address from a vector on the stack. LLVM
// spares it that only if it sees all lanes to have the same, for which the address must be read in one piece.
uint64_t[8] read_addresses() {
    uint64_t read[8];
    UNROLL for (int index = 0; index < 8; index++)
        read[index] = parameters.given_tensors[index].address;
    return read;
}

uvec4 tensors[8] = read_tensors();
uint64_t addresses[8] = read_addresses();
#define ADDRESS_OF(tensor) addresses[tensor]
Offsets origin = parameters.given_origin;
Axis axes[AXES] = read_axes();
