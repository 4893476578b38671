    // Two words at a time. `remaining` is a multiple of the elements in them.
    const int AT_ONCE = 8 / BYTES;
    UNROLL for (int first = 0; first < RUN; first += AT_ONCE) {
        uvec4 words = uvec4(0);
        UNROLL for (int place = 0; place < AT_ONCE; place++)
            PACK(words, place, ENCODE(run[first + place]));
        if (first < remaining)
            Memory_64(ADDRESS_OF(0)).elements[(at + first) / AT_ONCE] = to_moved(words.xy);
    }
    return;
