// A map or a short fold for GPUs, where the fastest axes are too short for a warp. A workgroup owns a
// block: some short axes whole, the folded ones, and a piece of one more. It copies up to two inputs'
// parts of that into shared memory, each in its own order, and then goes through it in the result's.
const Group BLOCKS = GROUP_0; // its lead axis is the one that is cut
const Group KEPT = GROUP_1;   // within a block
const Group FOLDED = GROUP_2;

// The strides of tensors that the step lacks count the place along the cut axis, and in each copy.
const int CUT = 5;

// The padding spreads neighbouring threads' rows over the banks.
uint padded(uint index) { return index + index / 32; }


#define NAME(name) first_##name
#define INPUT FIRST_INPUT
#define ORDER GROUP_3
#define PLACES 6
#include "small_blocks_input.glsl"
#if SECOND_INPUT > 0
#define NAME(name) second_##name
#define INPUT SECOND_INPUT
#define ORDER GROUP_4
#define PLACES 7
#include "small_blocks_input.glsl"
#endif

Early gather(Offsets at) {
    Early run[RUN];
    load_early_part(~(1u << FIRST_INPUT | 1u << SECOND_INPUT), at, NO_OFFSETS, 0, NO_OFFSETS, 1, run);
    first_gather(at, run[0]);
#if SECOND_INPUT > 0
    second_gather(at, run[0]);
#endif
    return run[0];
}

void main() {
    // The last block along the cut axis is moved back until it is whole, and skips what it repeats.
    uint remaining;
    Offsets start = locate(origin, BLOCKS, workgroup_index(), remaining);
    uint repeated = BLOCKS.width - min(remaining, BLOCKS.width);
    start = advance(start, strides_of(BLOCKS), 0 - repeated);
    first_copy(start);
#if SECOND_INPUT > 0
    second_copy(start);
#endif
    barrier();

    ROLLED for (uint index = gl_LocalInvocationIndex; index < size_of(KEPT); index += THREADS) {
        Offsets at = locate(start, KEPT, index);
        if (offset_in(at, CUT) < repeated)
            continue;
#ifdef Total
        Total total = neutral();
        ROLLED for (uint place = 0; place < size_of(FOLDED); place++)
            total = accumulate(total, gather(locate(at, FOLDED, place)));
        finish(total, at);
#else
        finish(gather(at), at);
#endif
    }
}
