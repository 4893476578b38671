// Copies an operand of a contraction into panels (see contract_uniform.comp). A subgroup fills
// one piece of the depth of one panel, which is WIDTH elements wide. The last panel is filled up
// with copies of the last line, so that padding holds nothing that the operand does not.
const Group BATCH_AXES = GROUP_0;
const Group OUTER_AXES = GROUP_1;
const Group DEPTH_AXES = GROUP_2;
const Group WORKGROUPS = GROUP_3; // tensor 0's strides count panels, 1's pieces, 2's batches

// TOGETHER depths of all lines fill whole vectors.
const int VECTORS = WIDTH * TOGETHER / LANES;

#if PARTED
// The first half of the lanes take the real parts, two each, and the others the imaginary ones.
Value1 parted(Value1 own) {
    Value1 first = from_lane(own, lane_index * 2 % LANES), second = from_lane(own, lane_index * 2 % LANES + 1);
    return is_in_upper_half ? Value1(first.y, second.y) : Value1(first.x, second.x);
}
#else
#define parted(own) (own)
#endif

uint lines[WIDTH];

#if TURNS
// Exchanges one bit of each vector's number with that of each lane's.
void turn_bit(inout Value0 square[LANES], const int bit) {
    UNROLL for (int pair = 0; pair < LANES / 2; pair++) {
        int distance = 1 << bit, low = pair + (pair & -distance), high = low + distance;
        Value0 first = square[low], moved_first = subgroupShuffleXor(first, distance);
        Value0 second = square[high], moved_second = subgroupShuffleXor(second, distance);
        square[low] = mix(first, moved_second, lane_has_bit[bit]);
        square[high] = mix(moved_first, second, lane_has_bit[bit]);
    }
}

// The lines run along the depth, so each gives a vector, and squares of those are turned. The launch is straight.
void pack_depths(uint target, uint first, uint count) {
    UNROLL for (int vector = 0; vector < WIDTH / LANES; vector++) {
        Value0 square[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            Value1 run[RUN];
            load_run_1(lines[vector * LANES + lane] + first, 0, 1, LANES, run);
            square[lane] = run[0];
        }
        turn_bit(square, 0);
        turn_bit(square, 1);
        turn_bit(square, 2);
        UNROLL for (int depth = 0; depth < LANES; depth++)
            store_vector(target + first * WIDTH, depth * WIDTH / LANES + vector, square[depth]);
    }
}
#else
void store_depths(uint at, uint depths, Value0 values[VECTORS]) {
#if VIEW_UNIT
    BRANCH if (SUBGROUPS != 0 || depths >= TOGETHER) {
        UNROLL for (int vector = 0; vector < VECTORS; vector++)
            store_vector(at, vector, values[vector]);
    } else
#endif
    {
        Stored waiting;
        UNROLL for (int vector = 0; vector < VECTORS; vector++)
            store_in_turn(waiting, stored_in_run(values[vector], at, 1, depths * WIDTH, vector), vector, VECTORS);
    }
}

void pack_depths(uint target, uint first, uint count) {
    Value0 values[VECTORS];
    UNROLL for (int vector = 0; vector < VECTORS; vector++) {
        uint each[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            uint depth = min(first + (vector * LANES + lane) / WIDTH, count - 1);
            each[lane] = lines[(vector * LANES + lane) % WIDTH] + depth * offset_in(strides_of(DEPTH_AXES), 1);
        }
        Value1 run[RUN];
        if (ARE_LINES_NEIGHBOURS != 0)
            load_run_1(each[0], 0, 1, LANES, run);
        else
            run[0] = pick_1(each, 0);
        values[vector] = parted(run[0]);
    }
    store_depths(target + first * WIDTH, count - first, values);
}
#endif

void main() {
#if SUBGROUPS
    Offsets place = locate(NO_OFFSETS, WORKGROUPS, part_of_subgroup(size_of(WORKGROUPS)));
#else
    Offsets place = locate(NO_OFFSETS, WORKGROUPS, workgroup_index());
#endif
    uint panel = offset_in(place, 0), count;
    Offsets start = locate(origin, BATCH_AXES, offset_in(place, 2));
    start = locate_piece(start, DEPTH_AXES, offset_in(place, 1), false, count);
    uint target = offset_in(start, 0) + panel * numbers.x * WIDTH;

    UNROLL for (int line = 0; line < WIDTH; line++)
        lines[line] = offset_in(locate_clamped(start, OUTER_AXES, panel * WIDTH + line), 1);
#if SUBGROUPS
    UNROLL for (uint first = 0; first < DEPTH_AXES.width; first += TOGETHER)
        pack_depths(target, first, count);
#else
    uint first = 0;
    int left = countdown(count);
    ROLLED do {
        pack_depths(target, first, count);
        first += TOGETHER;
    } while ((left -= TOGETHER) > 0);
#endif
}
