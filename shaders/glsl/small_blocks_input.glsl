// One input's copy in small_blocks.comp: included once for each, with NAME() giving its names.

shared NUMBERED(Value, INPUT) NAME(elements)[SLOTS + SLOTS / 32];

// The loads all come first, so that they are under way together.
void NAME(copy)(Offsets start) {
    NUMBERED(Value, INPUT) loaded[SLOTS / THREADS];
    UNROLL for (uint turn = 0; turn < SLOTS / THREADS; turn++) {
        uint index = turn * THREADS + gl_LocalInvocationIndex;
        if (index < size_of(ORDER))
            loaded[turn] = NUMBERED(load_, INPUT)(offset_in(locate(start, ORDER, index), INPUT), 0);
    }
    UNROLL for (uint turn = 0; turn < SLOTS / THREADS; turn++) {
        uint index = turn * THREADS + gl_LocalInvocationIndex;
        if (index < size_of(ORDER))
            NAME(elements)[padded(index)] = loaded[turn];
    }
}

void NAME(gather)(Offsets at, inout Early early) {
    early.NUMBERED(tensor, INPUT) = NAME(elements)[padded(offset_in(at, PLACES))];
}

#undef NAME
#undef INPUT
#undef ORDER
#undef PLACES
