// Writing tensor 0 where the lanes share a run. A store takes as long for each lane whatever its width,
// so where neighbouring lanes have neighbouring elements, two vectors go in one store of pairs.

struct Stored {
    Value0 value;
    uint at;
    uint64_t address; // the same place, for the stores of pairs
    int room;         // it is stored if this is above 0
};

// With these an address takes one addition to a vector, where an offset would have to be widened.
uint64_t lane_bytes = uint64_t(lane_index * BYTES);

Stored stored_at(Value0 value, uint at, int room) { return Stored(value, at, addresses[0] + uint64_t(at) * BYTES, room); }

Stored stored_in_run(Value0 value, uint at, uint stride, uint remaining, int index) {
    return Stored(value, at + place_in_run(index) * (ACCESS == RUN_WIDE ? 1 : stride),
                  addresses[0] + uint64_t(at) * BYTES + lane_bytes + index * LANES * BYTES, int(remaining - place_in_run(index)));
}

#if ACCESS == RUN_WIDE && BYTES > 1
struct Words {
    uvec2 words;
    uint64_t address;
    int room;
};

// Of two lanes whose numbers differ in one bit, the first takes both their words of the first vector, and the
// other those of the second.
Words pair_up(Words first, Words second, int bit) {
    bool takes_second = lane_has_bit[bit];
    uint distance = 1u << bit;
    uint other = subgroupShuffleXor(takes_second ? first.words.x : second.words.x, distance);
    return Words(uvec2(takes_second ? other : first.words.x, takes_second ? second.words.x : other),
                 takes_second ? second.address - distance * BYTES : first.address, takes_second ? second.room : first.room);
}

Words words_of(Stored stored) { return Words(uvec2(ENCODE(stored.value), 0), stored.address, stored.room); }

void store_words(Words pair) {
    if (pair.room > 0)
        Memory_64(pair.address).elements[0] = to_moved(pair.words);
}

// A pair of 16-bit elements is one word, and may be paired again.
Words waiting_pair;
void store_pair(Words pair, int place, int count) {
#if BYTES == 2
    pair.words.x |= pair.words.y << 16;
    if (HAS_WHOLE_WORDS == 0 || place >= count - count % 2) {
        if (pair.room > 0)
            Memory_32(pair.address).elements[0] = pair.words.x;
    } else if (place % 2 == 1) {
        store_words(pair_up(waiting_pair, pair, 1));
    }
    waiting_pair = pair;
#else
    store_words(pair);
#endif
}
#endif

// Takes vector number `place` of `count`, which may wait for the next.
void store_in_turn(inout Stored waiting, Stored next, int place, int count) {
#if ACCESS == RUN_WIDE && BYTES == 1
    // The first of each four lanes stores their word, unless the run ends within it.
    uint word = (ENCODE(next.value) & 0xffu) << lane_index % 4 * 8;
    word |= subgroupShuffleXor(word, 1);
    word |= subgroupShuffleXor(word, 2);
    bool is_whole = next.room + int(lane_index % 4) >= 4;
    if (all(bvec2(is_whole, lane_index % 4 == 0)))
        Memory_32(addresses[0]).elements[next.at / 4] = word;
    next.room = is_whole ? 0 : next.room;
#elif ACCESS == RUN_WIDE
    if (place % 2 == 1)
        store_pair(pair_up(words_of(waiting), words_of(next), 0), place / 2, count / 2);
    waiting = next;
    if (place < count - count % 2)
        return;
#endif
    if (next.room > 0)
        store(next.at, next.value);
}

// Stores the vectors of a run from number `first` on.
void scatter_run(uint at, uint stride, uint remaining, Fill fill, Value run[RUN], int first) {
    Stored waiting;
    UNROLL for (int index = 0; index < RUN; index++) {
        Stored next = stored_in_run(run[index], at, stride, remaining, index);
        next.room = index < fill.whole ? LANES : next.room;
        if (index >= first && index < fill.used)
            store_in_turn(waiting, next, index - first, fill.used - first);
    }
}

#if VIEW_UNIT
#include "lavapipe/output_view.glsl"
#endif

#if SUBGROUPS
// Only those vectors go through the view that are known to be whole.
void store_run(uint at, uint stride, uint remaining, Fill fill, Value run[RUN]) {
    UNROLL for (int index = 0; index < RUN; index++)
        if (index < min(fill.whole, fill.used))
            store_vector(at, index, run[index]);
    scatter_run(at, stride, remaining, fill, run, fill.whole);
}
#elif VIEW_UNIT
// Likewise, but if none is known to be, all do where all turn out to be.
// `remaining` may have wrapped below zero.
void store_run(uint at, uint stride, uint remaining, Fill fill, Value run[RUN]) {
    int count = fill.whole > 0 ? min(fill.whole, fill.used) : fill.used;
    bool are_whole = fill.whole > 0 ? hidden_zero() == 0 : int(remaining) >= count * LANES;
    BRANCH if (are_whole) {
        UNROLL for (int index = 0; index < RUN; index++)
            if (index < count)
                store_vector(at, index, run[index]);
    }
    BRANCH if (fill.whole > 0 || !are_whole)
        scatter_run(at, stride, remaining, fill, run, fill.whole);
}
#else
void store_run(uint at, uint stride, uint remaining, Fill fill, Value run[RUN]) { scatter_run(at, stride, remaining, fill, run, 0); }
#endif
