// A fold in which a workgroup owns one output. Its teams take turns at the runs of the folded axes,
// BLOCK runs to a block as in reduce_columns.comp, and then combine what they found.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

#if SHUFFLES
// The result is valid in the first lane. `lanes` is a power of two.
Total combine_in_subgroup(Total total, uint lanes) {
    for (uint distance = lanes / 2; distance > 0; distance /= 2)
        total = combine(total, decode_total(subgroupShuffleXor(encode_total(total), distance)));
    return total;
}
#endif

#if ONE_SUBGROUP
bool combine_in_workgroup(inout Total total) {
    total = combine_in_subgroup(total, THREADS);
    return gl_SubgroupInvocationID == 0;
}
#else
shared Total found[THREADS];

// Returns true in the one invocation that then holds the whole.
bool combine_in_workgroup(inout Total total) {
#if SHUFFLES
    // Not gl_SubgroupSize, which may be more than the lanes that a driver really runs together.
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
#endif

void main() {
    Offsets start = locate(origin, KEPT, workgroup_index());
    Total total = neutral();

    ROLLED for (uint first = team_index(); first < size_of(FOLDED); first += BLOCK * TEAMS) {
        Total block[RUN];
        UNROLL for (int index = 0; index < RUN; index++)
            block[index] = neutral();
        uint end = min(first + BLOCK * TEAMS, size_of(FOLDED));
        for (uint piece = first; piece < end; piece += TEAMS) {
            uint remaining;
            Offsets at = locate(start, FOLDED, piece, remaining);
            Early run[RUN];
            load_early_run(at, strides_of(FOLDED), remaining, run);
            UNROLL for (int index = 0; index < RUN; index++) {
                Total next = accumulate(block[index], run[index]), same = block[index];
                block[index] = place_in_run(index) < remaining ? next : same;
            }
        }
        UNROLL for (int count = RUN / 2; count > 0; count /= 2)
            UNROLL for (int index = 0; index < RUN / 2; index++)
                if (index < count)
                    block[index] = combine(block[index], block[index + count]);
        total = combine(total, block[0]);
    }

    if (combine_in_workgroup(total))
        finish(total, start);
}
