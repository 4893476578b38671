// One operand's way into shared memory, OUTER × DEPTH elements at a time: left_slices, left_locate(),
// left_fetch() and left_share(), or the same for the right. Indices beyond the operand are clamped,
// and what they fetch is never used.

// The padding keeps rows 16-byte aligned while a transposing write spreads over the banks.
shared RunOf(Element) NAME(slices)[BUFFERS][DEPTH][OUTER / RUN + 1];

#define RUNS (OUTER * DEPTH / FETCH_RUN)
#define FETCHES ((RUNS + THREADS - 1) / THREADS)
#define EXISTS(fetch) (RUNS % THREADS == 0 || gl_LocalInvocationIndex + (fetch) * THREADS < RUNS)
// Threads lie along the direction of the fetch, LINE of them in a line.
#define LINE ((ALONG_DEPTH != 0 ? DEPTH : OUTER) / FETCH_RUN)
#define ALONG(fetch) ((gl_LocalInvocationIndex + (fetch) * THREADS) % LINE * FETCH_RUN)
#define ACROSS(fetch) ((gl_LocalInvocationIndex + (fetch) * THREADS) / LINE)
// The start of the last run, which stays aligned when it overhangs.
#define LAST(group, is_along) ((is_along) ? (size_of(group) - 1) / FETCH_RUN * FETCH_RUN : size_of(group) - 1)

uint NAME(offsets)[FETCHES];
Element NAME(fetched)[FETCHES][FETCH_RUN];

void NAME(locate)(Offsets start, uint first) {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        uint outer = first + (ALONG_DEPTH != 0 ? ACROSS(fetch) : ALONG(fetch));
        outer = min(outer, LAST(OUTER_AXES, ALONG_DEPTH == 0));
        NAME(offsets)[fetch] = offset_in(locate(start, OUTER_AXES, outer), OPERAND);
    }
}

void NAME(fetch)(uint first) {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        if (!EXISTS(fetch))
            continue;
        uint depth = first + (ALONG_DEPTH != 0 ? ALONG(fetch) : ACROSS(fetch));
        if (RAGGED_DEPTH != 0)
            depth = min(depth, LAST(DEPTH_AXES, ALONG_DEPTH != 0));
        uint at = NAME(offsets)[fetch] + offset_in(locate(NO_OFFSETS, DEPTH_AXES, depth), OPERAND);
#if FETCH_RUN == 1
        NAME(fetched)[fetch][0] = LOAD(at, 0);
#else
        LOAD_RUN(at, 0, 1, RUN, NAME(fetched)[fetch]);
#endif
    }
}

void NAME(share)() {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        if (!EXISTS(fetch))
            continue;
#if ALONG_DEPTH
        UNROLL for (int index = 0; index < FETCH_RUN; index++)
            NAME(slices)[own_buffer][ALONG(fetch) + index][ACROSS(fetch) / RUN][ACROSS(fetch) % RUN] = NAME(fetched)[fetch][index];
#elif FETCH_RUN == 1
        NAME(slices)[own_buffer][ACROSS(fetch)][ALONG(fetch) / RUN][ALONG(fetch) % RUN] = NAME(fetched)[fetch][0];
#else
        RunOf(Element) run;
        UNROLL for (int index = 0; index < RUN; index++)
            run[index] = NAME(fetched)[fetch][index];
        NAME(slices)[own_buffer][ACROSS(fetch)][ALONG(fetch) / RUN] = run;
#endif
    }
}

#undef RUNS
#undef FETCHES
#undef EXISTS
#undef LINE
#undef ALONG
#undef ACROSS
#undef LAST
#undef Element
#undef OPERAND
#undef OUTER_AXES
#undef OUTER
#undef FETCH_RUN
#undef ALONG_DEPTH
#undef NAME
#undef LOAD
#undef LOAD_RUN
