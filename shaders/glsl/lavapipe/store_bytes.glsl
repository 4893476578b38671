    // Whole words, and then the one in which the run may end. This driver takes as long over an atomic
    // that no lane reaches, so there is only that one.
    uint last = 0;
    UNROLL for (int first = 0; first < RUN; first += 4) {
        uvec4 words = uvec4(0);
        UNROLL for (int place = 0; place < 4; place++)
            PACK(words, place, ENCODE(run[first + place]));
        if (first + 4 <= remaining)
            Memory_32(ADDRESS_OF(0)).elements[(at + first) / 4] = words.x;
        last = first < remaining ? words.x : last;
    }
    if (remaining < RUN && remaining % 4 != 0)
        store_in_word(Memory_32(ADDRESS_OF(0)), (at + remaining) / 4, (1u << remaining % 4 * 8) - 1, last);
    return;
