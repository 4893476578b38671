// One fold over a workgroup's row, for reduce_rows.comp: included once for each, with OWN() giving
// that fold's names.

#if SHUFFLES
// The result is valid in the first lane. `lanes` is a power of two.
OWN(Total) OWN(combine_in_subgroup)(OWN(Total) total, uint lanes) {
    UNROLL for (uint distance = THREADS / 2; distance > 0; distance /= 2)
        if (distance < lanes)
            total = OWN(combine)(total, OWN(decode_total)(subgroupShuffleXor(OWN(encode_total)(total), distance)));
    return total;
}
#endif

#if ONE_SUBGROUP
bool OWN(combine_in_workgroup)(inout OWN(Total) total) {
    total = OWN(combine_in_subgroup)(total, THREADS);
    return gl_SubgroupInvocationID == 0;
}

OWN(Total) OWN(share_total)(bool holds_whole, OWN(Total) total) {
    return OWN(decode_total)(subgroupShuffle(OWN(encode_total)(total), 0));
}
#else
shared OWN(Total) OWN(found)[THREADS];

// Returns true in the one invocation that then holds the whole.
bool OWN(combine_in_workgroup)(inout OWN(Total) total) {
#if SHUFFLES
    // The subgroups are full and of one size.
    total = OWN(combine_in_subgroup)(total, THREADS / gl_NumSubgroups);
    uint count = gl_NumSubgroups, own = gl_SubgroupInvocationID == 0 ? gl_SubgroupID : THREADS;
#else
    uint count = THREADS, own = gl_LocalInvocationIndex;
#endif
    for (; count > 1; count /= 2) {
        if (own >= count / 2 && own < count)
            OWN(found)[own] = total;
        barrier();
        if (own < count / 2)
            total = OWN(combine)(total, OWN(found)[own + count / 2]);
    }
    return own == 0;
}

// Combining leaves the first place unused.
OWN(Total) OWN(share_total)(bool holds_whole, OWN(Total) total) {
    if (holds_whole)
        OWN(found)[0] = total;
    barrier();
    return OWN(found)[0];
}
#endif

// This invocation's share of the pieces from `first` up to `end`.
OWN(Total) OWN(fold_pieces)(Offsets start, uint first, uint end) {
    OWN(Total) total = OWN(neutral)();
    int left = countdown(end - first);
    ROLLED do {
        OWN(Total) blocks[CHAINS];
        UNROLL for (int chain = 0; chain < CHAINS; chain++)
            blocks[chain] = OWN(neutral)();
        UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
            uint piece = first + depth * TEAMS + team_index(), remaining;
            Offsets at = locate(start, FOLDED, min(piece, size_of(FOLDED) - 1), remaining);
            OWN(Early) run[RUN];
            OWN(load_early_run)(at, strides_of(FOLDED), remaining, run);
            int present = piece < size_of(FOLDED) ? int(remaining) : 0;
            UNROLL for (int index = 0; index < RUN; index++) {
                OWN(Total) block = blocks[index % CHAINS], next = OWN(accumulate)(block, run[index]);
                blocks[index % CHAINS] = WHOLE_BLOCKS != 0 || int(place_in_run(index)) < present ? next : block;
            }
        }
        UNROLL for (int chain = CHAINS - 1; chain > 0; chain--)
            blocks[(chain - 1) / 2] = OWN(combine)(blocks[(chain - 1) / 2], blocks[chain]);
        total = OWN(combine)(total, blocks[0]);
        first += DEPTH * TEAMS;
    } while ((left -= int(DEPTH * TEAMS)) > 0);
    return total;
}

// Returns true in the one invocation that then holds the whole.
bool OWN(fold_row)(Offsets start, out OWN(Total) total) {
#if LONG_BLOCK
    const uint PIECES = LONG_BLOCK * DEPTH * TEAMS;
    uint first = 0;
    total = OWN(neutral)();
    ROLLED do {
        total = OWN(combine)(total, OWN(fold_pieces)(start, first, min(first + PIECES, size_of(FOLDED))));
    } while ((first += PIECES) < size_of(FOLDED));
#else
    total = OWN(fold_pieces)(start, 0, size_of(FOLDED));
#endif
    return OWN(combine_in_workgroup)(total);
}

// The whole, in every invocation.
OWN(Total) OWN(fold_row_for_all)(Offsets start) {
    OWN(Total) total;
    bool holds_whole = OWN(fold_row)(start, total);
    return OWN(share_total)(holds_whole, total);
}

#undef OWN
