// Within a loop or a branch lavapipe reads a uniform slowly, so all are read up front. Arrays go element
// by element, as glslang 12 gives a whole array's copy the block's layout, which is invalid SPIR-V.
uvec4[8] read_tensors() {
    uvec4 read[8];
    UNROLL for (int index = 0; index < 8; index++)
        read[index] = parameters.given_tensors[index];
    return read;
}

Axis[AXES] read_axes() {
    Axis read[AXES];
    UNROLL for (int index = 0; index < AXES; index++)
        read[index] = parameters.given_axes[index];
    return read;
}

uvec4 tensors[8] = read_tensors();
Offsets origin = parameters.given_origin;
Axis axes[AXES] = read_axes();
