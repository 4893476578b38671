// One fold over a row, for row_folds.glsl: included once for each, with OWN() giving
// that fold's names, and IS_SCALED, IS_CENTRED and IS_SQUARED whether it takes the exponentials, the moments or
// the squares of elements. LATER_PASSES follow it.

#if SHUFFLES
// The result is valid in the first lane. `lanes` is a power of two.
OWN(Total) OWN(combine_in_subgroup)(OWN(Total) total, uint lanes) {
#if IS_SCALED && LANES > 1
    // With the peak found first, the lanes wait for one exponential, and not for one at each exchange.
    OWN(Total) whole = OWN(Total)(total.peak, 0);
    UNROLL for (uint distance = LANES / 2; distance > 0; distance /= 2)
        raise_peak(whole, OWN(Total)(from_partner(whole.peak, distance), 0));
    whole = close_block(whole, total);
    UNROLL for (uint distance = LANES / 2; distance > 0; distance /= 2)
        whole.sum = add(whole.sum, from_partner(whole.sum, distance));
    return whole;
#else
    UNROLL for (uint distance = ROW_THREADS / 2; distance > 0; distance /= 2)
        if (distance < lanes)
            total = OWN(combine)(total, OWN(decode_total)(from_partner(OWN(encode_total)(total), distance)));
    return total;
#endif
}
#endif

#if ONE_SUBGROUP
bool OWN(combine_in_workgroup)(inout OWN(Total) total) {
    total = OWN(combine_in_subgroup)(total, THREADS);
    return gl_SubgroupInvocationID == 0;
}

OWN(Total) OWN(share_total)(bool holds_whole, OWN(Total) total) {
    return OWN(decode_total)(from_lane(OWN(encode_total)(total), 0u));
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
int OWN(load_in_block)(Offsets start, uint first, uint depth, Fill fill, out OWN(Early) run[RUN]) {
    uint piece = first + depth * ROW_TEAMS + row_team(), remaining;
    bool exists = WHOLE_BLOCKS != 0 || piece < size_of(FOLDED);
    Offsets at = locate(start, FOLDED, WHOLE_BLOCKS != 0 ? piece : min(piece, size_of(FOLDED) - 1), remaining);
    remaining = fill.whole == RUN ? FOLDED.width : remaining;
#if LANES > 1 && USES_F64
    // LLVM would keep a short row for the later passes, which for doubles is slower than loading it again.
    at = advance(at, Offsets(uvec4(LATER_PASSES), uvec4(LATER_PASSES)), hidden_zero());
#endif
    OWN(load_early_run)(at, strides_in_trip(FOLDED, first, PLAIN_MOMENTS + INNER_FOLDS + BROADCASTS > 0), remaining, run);
    return exists ? int(remaining) : 0;
}

#if IS_SCALED
// The block's peak is found first, so that each element takes one exponential and nothing else.
OWN(Total) OWN(add_block)(OWN(Total) total, Offsets start, uint first, Fill fill, bool is_first) {
    OWN(Total) terms[DEPTH * RUN], peaks[CHAINS];
    UNROLL for (int chain = 0; chain < CHAINS; chain++)
        peaks[chain] = OWN(Total)(total.peak, 0);
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, fill, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            OWN(Total) term = term_if(exists_in_run(index, fill, present), OWN(term_of)(run[index]));
            if (index < fill.used)
                raise_peak(peaks[index % CHAINS], term);
            terms[depth * RUN + index] = term;
        }
    }
    UNROLL for (int chain = CHAINS - 1; chain > 0; chain--)
        raise_peak(peaks[(chain - 1) / 2], peaks[chain]);
    OWN(Total) block = peaks[0];
    UNROLL for (int place = 0; place < DEPTH * RUN; place++)
        if (place % RUN < fill.used)
            add_below_peak(block, terms[place]);
    return is_first ? close_block(block) : close_block(block, total);
}
#elif IS_CENTRED && TERMS > 1
OWN(Total) OWN(add_block)(OWN(Total) total, Offsets start, uint first, Fill fill, bool is_first) {
    OWN(Total) terms[TERMS];
    bool is_present[TERMS];
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, fill, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            terms[depth * RUN + index] = OWN(term_of)(run[index]);
            is_present[depth * RUN + index] = exists_in_run(index, fill, present);
        }
    }
    OWN(Total) block = moments_of(terms, is_present);
    return is_first ? block : OWN(combine)(total, block);
}
#elif IS_SQUARED
OWN(Total) OWN(add_block)(OWN(Total) total, Offsets start, uint first, Fill fill, bool is_first) {
    OWN(Squared) elements[DEPTH * RUN];
    int greatest_word = 0;
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, fill, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            OWN(Squared) element = OWN(element_of)(run[index]);
            elements[depth * RUN + index] = exists_in_run(index, fill, present) ? element : 0;
            greatest_word = max(greatest_word, high_word_of(elements[depth * RUN + index]));
        }
    }
    OWN(Total) blocks[CHAINS];
    UNROLL for (int chain = 0; chain < CHAINS; chain++)
        start_squares(blocks[chain], greatest_word);
    UNROLL for (int place = 0; place < DEPTH * RUN; place++)
        if (place % RUN < fill.used)
            add_square(blocks[place % CHAINS], elements[place]);
    UNROLL for (int chain = CHAINS - 1; chain > 0; chain--)
        blocks[(chain - 1) / 2].sum = add(blocks[(chain - 1) / 2].sum, blocks[chain].sum);
    return is_first ? blocks[0] : OWN(combine)(total, blocks[0]);
}
#else
OWN(Total) OWN(add_block)(OWN(Total) total, Offsets start, uint first, Fill fill, bool is_first) {
    OWN(Total) blocks[CHAINS];
    UNROLL for (int chain = 0; chain < CHAINS; chain++)
        blocks[chain] = OWN(neutral)();
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, fill, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            OWN(Total) block = blocks[index % CHAINS], next = OWN(accumulate)(block, run[index]);
            blocks[index % CHAINS] = exists_in_run(index, fill, present) ? next : block;
        }
    }
    UNROLL for (int chain = CHAINS - 1; chain > 0; chain--)
        blocks[(chain - 1) / 2] = OWN(combine)(blocks[(chain - 1) / 2], blocks[chain]);
    return is_first ? blocks[0] : OWN(combine)(total, blocks[0]);
}
#endif

#define WALK OWN(fold_share)
#define ADD_BLOCK OWN(add_block)
#define COMBINE OWN(combine)
#include "walk_row.glsl"

#if IS_CENTRED && PLAIN_MOMENTS
#include "lavapipe/moments_of_row.glsl"
#endif

#ifdef ROW_PER_LANE
#include "lavapipe/fold_rows_together.glsl"
#endif

// Returns true in the one invocation that then holds the whole.
bool OWN(fold_row)(Offsets start, out OWN(Total) total) {
#if IS_CENTRED && PLAIN_MOMENTS
    if (!OWN(take_plain_moments)(start, total))
        total = OWN(combine_in_subgroup)(OWN(fold_share)(start), LANES);
    return lane_index == 0;
#else
    total = OWN(fold_share)(start);
    return OWN(combine_in_workgroup)(total);
#endif
}

// The whole, in every invocation.
OWN(Total) OWN(fold_row_for_all)(Offsets start) {
    OWN(Total) total;
    bool holds_whole = OWN(fold_row)(start, total);
    return OWN(share_total)(holds_whole, total);
}

#undef OWN
#undef LATER_PASSES
#undef IS_SCALED
#undef IS_CENTRED
#undef IS_SQUARED
