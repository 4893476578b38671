    // Two elements of four bytes at a time. `remaining` is even.
    UNROLL for (int index = 0; index < RUN; index += 2)
        if (index < remaining)
            Memory_64(tensors[0].xy).elements[(at + index) / 2] = to_moved(uvec2(ENCODE(run[index]), ENCODE(run[index + 1])));
    return;
