// A scan in which a workgroup owns ROWS rows. A row's threads take neighbouring runs of it, scan each their
// own, and then the totals of those together, in shared memory.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

const uint ROW_THREADS = THREADS / ROWS;
shared Total found[THREADS];

// Gives the fold of the totals of the row's earlier threads, and that of all its threads.
Total scan_threads(Total total, out Total whole) {
    uint thread = gl_LocalInvocationIndex, own = thread % ROW_THREADS;
    UNROLL for (uint distance = 1; distance < ROW_THREADS; distance *= 2) {
        found[thread] = total;
        barrier();
        if (own >= distance)
            total = combine(found[thread - distance], total);
        barrier();
    }
    found[thread] = total;
    barrier();
    whole = found[thread - own + ROW_THREADS - 1];
    Total earlier = found[thread - min(own, 1)];
    barrier();
    return own > 0 ? earlier : neutral();
}

void main() {
    uint row = workgroup_index() * ROWS + gl_LocalInvocationIndex / ROW_THREADS;
    Offsets start = locate_clamped(origin, KEPT, row);
    Total before = neutral();
    uint first = 0;
    ROLLED do {
        uint piece = first + gl_LocalInvocationIndex % ROW_THREADS, remaining;
        Offsets at = locate(start, FOLDED, min(piece, size_of(FOLDED) - 1), remaining);
        Early early[RUN];
        Late late[RUN];
        load_early_run(at, strides_of(FOLDED), remaining, early);
        load_late_run(at, strides_of(FOLDED), remaining, late);
        remaining = all(bvec2(piece < size_of(FOLDED), row < size_of(KEPT))) ? remaining : 0;

        Total totals[RUN], total = neutral(), whole;
        UNROLL for (int index = 0; index < RUN; index++) {
            Total next = accumulate_if(index < remaining, total, early[index]);
            totals[index] = EXCLUSIVE != 0 ? total : next;
            total = next;
        }
        Total earlier = combine(before, scan_threads(total, whole));
        UNROLL for (int index = 0; index < RUN; index++)
            totals[index] = combine(earlier, totals[index]);
        finish_loaded_run(totals, late, at, strides_of(FOLDED), remaining);
        before = combine(before, whole);
    } while ((first += ROW_THREADS) < size_of(FOLDED));
}
