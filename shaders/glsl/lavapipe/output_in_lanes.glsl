// Writing tensor 0 where the lanes share a run. A store takes as long for each lane whatever its width,
// so where neighbouring lanes have neighbouring elements, two vectors go in one store of pairs.

struct Stored {
    Value0 value;
    uint at;
    int room; // it is stored if this is above 0
};

Stored stored_in_run(Value0 value, uint at, uint stride, uint remaining, int index) {
    return Stored(value, at + place_in_run(index) * (ACCESS == RUN_WIDE ? 1 : stride), int(remaining - place_in_run(index)));
}

#if ACCESS == RUN_WIDE
// The even lanes take the pairs of the first vector, and the odd lanes those of the second.
void store_two(Stored first, Stored second) {
    uint even = ENCODE(first.value), odd = ENCODE(second.value);
    uint other = subgroupShuffleXor(is_odd_lane ? even : odd, 1);
    uvec2 pair = uvec2(is_odd_lane ? other : even, is_odd_lane ? odd : other);
    uint at = (is_odd_lane ? second.at : first.at) / 2;
    if ((is_odd_lane ? second.room : first.room) > 0)
#if BYTES == 2
        Memory_32(tensors[0].xy).elements[at] = pair.x | pair.y << 16;
#else
        Memory_64(tensors[0].xy).elements[at] = to_moved(pair);
#endif
}
#endif

// Takes vector number `place` of `count`, which may wait for the next.
void store_in_turn(inout Stored waiting, Stored next, int place, int count) {
#if ACCESS == RUN_WIDE
    if (place % 2 == 1)
        store_two(waiting, next);
    waiting = next;
    if (place < count - count % 2)
        return;
#endif
    if (next.room > 0)
        store(next.at, next.value);
}

void store_run(uint at, uint stride, uint remaining, Value run[RUN]) {
    Stored waiting;
    UNROLL for (int index = 0; index < RUN; index++)
        store_in_turn(waiting, stored_in_run(run[index], at, stride, remaining, index), index, RUN);
}
