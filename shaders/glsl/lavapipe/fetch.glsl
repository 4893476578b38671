// Brings the part of tensor FETCHED that is about to be used into the cache. A CPU overlaps only the misses of
// loads that are close together, and a tile's arithmetic keeps its loads far apart. So this first loads a word of
// each line, in blocks with nothing between the loads.
//
// A piece of `blocks` is one block. The group's lead axis has extent 1, and holds facts in place of strides.
// Returns zero, for the caller to add to a countdown, as it seems to differ between lanes.
int fetch(const Group blocks, Offsets start) {
    uvec4 facts = strides_of(blocks).low;
    uint near_stride = facts.x, far_stride = facts.y, last = offset_in(origin, FETCHED) + facts.z, bytes = facts.w;
    uint bits = 0, piece = 0;
    int left = countdown(size_of(blocks));
    ROLLED do {
        uint first = offset_in(start, FETCHED) + offset_in(locate(NO_OFFSETS, blocks, piece++), 0);
        UNROLL for (int place = 0; place < FETCHED_NEAR * FETCHED_FAR; place++) {
            uint at = min(first + place / FETCHED_FAR * near_stride + place % FETCHED_FAR * far_stride, last);
            bits |= Memory_32(addresses[FETCHED] + (uint64_t(at) * bytes & ~3ul)).elements[0];
        }
    } while (--left > 0);
    return int(bits & hidden_zero());
}
