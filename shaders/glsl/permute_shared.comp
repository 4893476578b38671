// A map whose early inputs run fastest along other axes than the output, for GPUs. A square tile
// goes through shared memory, so that neighbouring threads touch neighbouring elements both ways.
// Either side of the tile may be made of several short axes.
const Group ACROSS = GROUP_0; // the inputs' fastest axes
const Group ALONG = GROUP_1;  // the output's fastest axes
const Group REST = GROUP_2;

const uint LINES_AT_ONCE = THREADS / SIDE;

// One spare column spreads a column of the tile over all banks.
shared Early tile[SIDE][SIDE + 1];

void main() {
    uint index = workgroup_index();
    uint first_across = index % numbers.x * SIDE;
    uint first_along = index / numbers.x % numbers.y * SIDE;
    Offsets start = locate(origin, REST, index / numbers.x / numbers.y);
    uint lane = gl_LocalInvocationIndex % SIDE, first_line = gl_LocalInvocationIndex / SIDE;

    Offsets source = locate_clamped(start, ACROSS, first_across + lane);
    UNROLL for (uint skipped = 0; skipped < SIDE; skipped += LINES_AT_ONCE) {
        uint line = first_line + skipped;
        tile[line][lane] = load_early(locate_clamped(source, ALONG, first_along + line));
    }
    barrier();

    Offsets target = locate_clamped(start, ALONG, first_along + lane);
    UNROLL for (uint skipped = 0; skipped < SIDE; skipped += LINES_AT_ONCE) {
        uint line = first_line + skipped;
        if (first_along + lane < size_of(ALONG) && first_across + line < size_of(ACROSS))
            finish(tile[lane][line], locate(target, ACROSS, first_across + line));
    }
}
