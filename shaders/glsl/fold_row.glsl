// One fold over a row, for reduce_rows.comp: included once for each, with OWN() giving
// that fold's names, IS_SCALED whether it sums exponentials, and IS_CENTRED whether it takes moments of elements.

#if SHUFFLES
// The result is valid in the first lane. `lanes` is a power of two.
OWN(Total) OWN(combine_in_subgroup)(OWN(Total) total, uint lanes) {
    UNROLL for (uint distance = ROW_THREADS / 2; distance > 0; distance /= 2)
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

// Returns true in the one invocation of each row that then holds the whole.
bool OWN(combine_in_workgroup)(inout OWN(Total) total) {
#if SHUFFLES
    // The subgroups are full and of one size.
    uint lanes = min(THREADS / gl_NumSubgroups, ROW_THREADS), count = ROW_THREADS / lanes;
    total = OWN(combine_in_subgroup)(total, lanes);
    uint own = (gl_SubgroupInvocationID & lanes - 1) == 0 ? gl_SubgroupID & count - 1 : THREADS;
#else
    uint count = ROW_THREADS, own = ROWS == 1 ? gl_LocalInvocationIndex : row_team();
#endif
    for (; count > 1; count /= 2) {
        if (own >= count / 2 && own < count)
            OWN(found)[own * ROWS + own_row()] = total;
        barrier();
        if (own < count / 2)
            total = OWN(combine)(total, OWN(found)[(own + count / 2) * ROWS + own_row()]);
    }
    return own == 0;
}

// Combining leaves a row's first place unused.
OWN(Total) OWN(share_total)(bool holds_whole, OWN(Total) total) {
    if (holds_whole)
        OWN(found)[own_row()] = total;
    barrier();
    return OWN(found)[own_row()];
}
#endif

// Loads a run of the block that starts at piece `first`, and returns how many of its places exist.
int OWN(load_in_block)(Offsets start, uint first, uint depth, out OWN(Early) run[RUN]) {
    uint piece = first + depth * ROW_TEAMS + row_team(), remaining;
    bool exists = WHOLE_BLOCKS != 0 || piece < size_of(FOLDED);
    Offsets at = locate(start, FOLDED, WHOLE_BLOCKS != 0 ? piece : min(piece, size_of(FOLDED) - 1), remaining);
    OWN(load_early_run)(at, strides_of(FOLDED), remaining, run);
    return exists ? int(remaining) : 0;
}

#if IS_SCALED
// The block's peak is found first, so that each element takes one exponential and nothing else.
OWN(Total) OWN(add_block)(OWN(Total) total, Offsets start, uint first) {
    OWN(Total) terms[DEPTH * RUN], block = OWN(Total)(total.peak, 0);
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            OWN(Total) term = OWN(term_of)(run[index]);
            term.peak = WHOLE_BLOCKS != 0 || int(place_in_run(index)) < present ? term.peak : -INFINITY;
            block.peak = max(block.peak, term.peak);
            terms[depth * RUN + index] = term;
        }
    }
    UNROLL for (int place = 0; place < DEPTH * RUN; place++)
        add_below_peak(block, terms[place]);
    return close_block(block, total);
}
#elif IS_CENTRED && TERMS > 1
OWN(Total) OWN(add_block)(OWN(Total) total, Offsets start, uint first) {
    OWN(Total) terms[TERMS];
    bool is_present[TERMS];
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            terms[depth * RUN + index] = OWN(term_of)(run[index]);
            is_present[depth * RUN + index] = WHOLE_BLOCKS != 0 || int(place_in_run(index)) < present;
        }
    }
    OWN(Total) block = moments_of(terms, is_present);
    return ONE_BLOCK != 0 ? block : OWN(combine)(total, block);
}
#else
OWN(Total) OWN(add_block)(OWN(Total) total, Offsets start, uint first) {
    OWN(Total) blocks[CHAINS];
    UNROLL for (int chain = 0; chain < CHAINS; chain++)
        blocks[chain] = OWN(neutral)();
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            OWN(Total) block = blocks[index % CHAINS], next = OWN(accumulate)(block, run[index]);
            blocks[index % CHAINS] = WHOLE_BLOCKS != 0 || int(place_in_run(index)) < present ? next : block;
        }
    }
    UNROLL for (int chain = CHAINS - 1; chain > 0; chain--)
        blocks[(chain - 1) / 2] = OWN(combine)(blocks[(chain - 1) / 2], blocks[chain]);
    return OWN(combine)(total, blocks[0]);
}
#endif

// This invocation's share of the pieces from `first` up to `end`.
OWN(Total) OWN(fold_pieces)(Offsets start, uint first, uint end) {
    OWN(Total) total = OWN(neutral)();
    int left = countdown(end - first);
    ROLLED do {
        total = OWN(add_block)(total, start, first);
        first += DEPTH * ROW_TEAMS;
    } while (ONE_BLOCK == 0 && (left -= int(DEPTH * ROW_TEAMS)) > 0);
    return total;
}

// Returns true in the one invocation that then holds the whole.
bool OWN(fold_row)(Offsets start, out OWN(Total) total) {
#if LONG_BLOCK
    const uint PIECES = LONG_BLOCK * DEPTH * ROW_TEAMS;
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
#undef IS_SCALED
#undef IS_CENTRED
