// Copies an operand of a contraction into panels (see contract_texel.comp). A workgroup fills
// one piece of the depth of one panel, which is WIDTH elements wide. The last panel is filled up
// with copies of the last line, so that padding holds nothing that the operand does not.
const Group BATCH_AXES = GROUP_0;
const Group OUTER_AXES = GROUP_1;
const Group DEPTH_AXES = GROUP_2;
const Group WORKGROUPS = GROUP_3; // tensor 0's strides count panels, 1's pieces, 2's batches

// The lanes take TOGETHER depths of all lines at once, so that none is idle.
const int VECTORS = WIDTH * TOGETHER / THREADS;

void main() {
    Offsets place = locate(NO_OFFSETS, WORKGROUPS, workgroup_index());
    uint panel = offset_in(place, 0), count;
    Offsets start = locate(origin, BATCH_AXES, offset_in(place, 2));
    start = locate(start, DEPTH_AXES, offset_in(place, 1), count);
    start.low.x += panel * numbers.x * WIDTH;
    count = min(count, DEPTH_AXES.width);

    Offsets lines[VECTORS];
    UNROLL for (int index = 0; index < VECTORS; index++) {
        uint line = (index * THREADS + gl_SubgroupInvocationID) % WIDTH;
        lines[index] = locate_clamped(start, OUTER_AXES, panel * WIDTH + line);
        lines[index].low.x += line;
    }
    uint first = 0;
    ROLLED do {
        UNROLL for (int index = 0; index < VECTORS; index++) {
            // Past the end the last depth is copied again.
            uint depth = min(first + (index * THREADS + gl_SubgroupInvocationID) / WIDTH, count - 1);
            Offsets at = advance(lines[index], strides_of(DEPTH_AXES), depth);
            finish(load_early(at), at);
        }
    } while ((first += TOGETHER) < count);
}
