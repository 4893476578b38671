// A fold in which a workgroup owns one row. Its teams take turns at the runs of the folded axes,
// DEPTH runs to a block as in reduce_columns.comp, and then combine what they found. With BROADCASTS
// they then go over the row again, while it is still in the cache, and write each of its elements.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

#if SHUFFLES
// The result is valid in the first lane. `lanes` is a power of two.
Total combine_in_subgroup(Total total, uint lanes) {
    UNROLL for (uint distance = THREADS / 2; distance > 0; distance /= 2)
        if (distance < lanes)
            total = combine(total, decode_total(subgroupShuffleXor(encode_total(total), distance)));
    return total;
}
#endif

#if ONE_SUBGROUP
bool combine_in_workgroup(inout Total total) {
    total = combine_in_subgroup(total, THREADS);
    return gl_SubgroupInvocationID == 0;
}

Total share_total(bool holds_whole, Total total) { return decode_total(subgroupShuffle(encode_total(total), 0)); }
#else
shared Total found[THREADS];

// Returns true in the one invocation that then holds the whole.
bool combine_in_workgroup(inout Total total) {
#if SHUFFLES
    // The subgroups are full and of one size.
    total = combine_in_subgroup(total, THREADS / gl_NumSubgroups);
    uint count = gl_NumSubgroups, own = gl_SubgroupInvocationID == 0 ? gl_SubgroupID : THREADS;
#else
    uint count = THREADS, own = gl_LocalInvocationIndex;
#endif
    for (; count > 1; count /= 2) {
        if (own >= count / 2 && own < count)
            found[own] = total;
        barrier();
        if (own < count / 2)
            total = combine(total, found[own + count / 2]);
    }
    return own == 0;
}

// Combining leaves the first place unused.
Total share_total(bool holds_whole, Total total) {
    if (holds_whole)
        found[0] = total;
    barrier();
    return found[0];
}
#endif

#if BROADCASTS
// An invocation writes only what it has read itself, so the output may be one of the inputs.
void broadcast_over_row(Settled total, Offsets start) {
    Settled totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = total;
    uint first = 0;
    ROLLED do {
        // A compiler may not move a load past a store, so a block's loads all come first.
        Offsets at[DEPTH];
        uint remaining[DEPTH];
        Late late[DEPTH][RUN];
        UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
            uint piece = min(first + depth * TEAMS + team_index(), size_of(FOLDED) - 1);
            at[depth] = locate(start, FOLDED, piece, remaining[depth]);
            load_late_run(at[depth], strides_of(FOLDED), remaining[depth], late[depth]);
        }
        UNROLL for (uint depth = 0; depth < DEPTH; depth++)
            if (first + depth * TEAMS + team_index() < size_of(FOLDED))
                finish_loaded_run(totals, late[depth], at[depth], strides_of(FOLDED), remaining[depth]);
    } while ((first += DEPTH * TEAMS) < size_of(FOLDED));
}
#endif

void main() {
    Offsets start = locate(origin, KEPT, workgroup_index());
    Total total = neutral();

    uint first = 0;
    ROLLED do {
        Total block = neutral();
        UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
            uint piece = first + depth * TEAMS + team_index(), remaining;
            Offsets at = locate(start, FOLDED, min(piece, size_of(FOLDED) - 1), remaining);
            Early run[RUN];
            load_early_run(at, strides_of(FOLDED), remaining, run);
            int present = piece < size_of(FOLDED) ? int(remaining) : 0;
            UNROLL for (int index = 0; index < RUN; index++)
                block = accumulate_if(int(place_in_run(index)) < present, block, run[index]);
        }
        total = combine(total, block);
    } while ((first += DEPTH * TEAMS) < size_of(FOLDED));

    bool holds_whole = combine_in_workgroup(total);
#if BROADCASTS
    broadcast_over_row(settle(share_total(holds_whole, total), load_late(start)), start);
#else
    if (holds_whole)
        finish(total, start);
#endif
}
