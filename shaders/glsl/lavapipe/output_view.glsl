// Writing tensor 0 through a storage buffer. By address lavapipe always scatters, whereas here it makes plain stores of up to
// 64 bits if all lanes agree on the place. It reads the descriptor anew for each unit, so those are as wide as can be.
//
// Call these outside all loops and branches if the launch is straight (see result_view.h). Otherwise call them within a
// BRANCH: LLVM then knows that a lane is active, and does not ask again at each store.
#if VIEW_UNIT == 32
#define Unit u64vec4
#elif VIEW_UNIT == 16
#define Unit u64vec2
#elif VIEW_UNIT == 8
#define Unit uint64_t
#elif VIEW_UNIT == 4
#define Unit uint
#else
#define Unit uint16_t
#endif

layout(std430, set = 1, binding = 8) writeonly buffer View { Unit units[]; } view;

const int ELEMENTS_IN_UNIT = VIEW_UNIT / BYTES, PARTS_IN_UNIT = VIEW_UNIT / 8, UNITS_IN_VECTOR = LANES / ELEMENTS_IN_UNIT;

// No view passes 1 GiB, and the mask shows LLVM that offsets in bytes cannot wrap.
uint unit_at(uint at) { return at / ELEMENTS_IN_UNIT & (1u << 30) / VIEW_UNIT - 1; }

#if VIEW_UNIT < 8
// Stores vector number `vector` from `at` on.
void store_vector(uint at, int vector, Value0 value) {
    uint units = ENCODE(value);
    if (ELEMENTS_IN_UNIT == 2)
        units |= subgroupShuffleXor(units, 1) << 16;
    UNROLL for (int unit = 0; unit < UNITS_IN_VECTOR; unit++)
        view.units[unit_at(at) + vector * UNITS_IN_VECTOR + unit] = Unit(subgroupBroadcast(units, unit * ELEMENTS_IN_UNIT));
}
#else
// As a double, since for an integer of 64 bits that is a feature of its own.
uint64_t part_of_lane(uint64_t part, int lane) { return doubleBitsToUint64(subgroupBroadcast(uint64BitsToDouble(part), lane)); }

void store_unit(uint index, uint64_t parts[PARTS_IN_UNIT]) {
#if VIEW_UNIT == 32
    view.units[index] = Unit(parts[0], parts[1], parts[2], parts[3]);
#elif VIEW_UNIT == 16
    view.units[index] = Unit(parts[0], parts[1]);
#else
    view.units[index] = parts[0];
#endif
}

// The 64 bits that come at `place` in memory, where the lanes have neighbouring elements.
uint64_t part_of_vector(Value0 value, int place) {
#if BYTES == 16
    return part_of_lane(to_moved(ENCODE(value))[place % 2], place / 2);
#elif BYTES == 8
    return part_of_lane(to_moved(ENCODE(value)), place);
#else
    uint words = ENCODE(value);
#if BYTES == 2
    words = subgroupShuffle(words | subgroupShuffleXor(words, 1) << 16, even_lane);
#endif
    return packUint2x32(uvec2(subgroupBroadcast(words, 2 * place), subgroupBroadcast(words, 2 * place + 1)));
#endif
}

void store_vector(uint at, int vector, Value0 value) {
    UNROLL for (int unit = 0; unit < UNITS_IN_VECTOR; unit++) {
        uint64_t parts[PARTS_IN_UNIT];
        UNROLL for (int place = 0; place < PARTS_IN_UNIT; place++)
            parts[place] = part_of_vector(value, unit * PARTS_IN_UNIT + place);
        store_unit(unit_at(at) + vector * UNITS_IN_VECTOR + unit, parts);
    }
}

// The same where each lane has neighbours of its own.
uint64_t part_of_neighbours(Value0 values[ELEMENTS_IN_UNIT], int place) {
#if BYTES == 16
    return to_moved(ENCODE(values[place / 2]))[place % 2];
#elif BYTES == 8
    return to_moved(ENCODE(values[place]));
#elif BYTES == 4
    return to_moved(uvec2(ENCODE(values[2 * place]), ENCODE(values[2 * place + 1])));
#else
    return to_moved(uvec2(ENCODE(values[4 * place]) | ENCODE(values[4 * place + 1]) << 16,
                          ENCODE(values[4 * place + 2]) | ENCODE(values[4 * place + 3]) << 16));
#endif
}

// Stores a unit of one lane's values `at` that lane's own place.
void store_unit_of_lane(uint at, int lane, Value0 values[ELEMENTS_IN_UNIT]) {
    uint64_t parts[PARTS_IN_UNIT];
    UNROLL for (int place = 0; place < PARTS_IN_UNIT; place++)
        parts[place] = part_of_lane(part_of_neighbours(values, place), lane);
    store_unit(unit_at(subgroupBroadcast(at, lane)), parts);
}
#endif
