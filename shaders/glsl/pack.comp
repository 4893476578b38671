// Copies an operand of a contraction into panels (see contract_registers.comp). A workgroup fills
// one piece of the depth of one panel, which is WIDTH elements wide. The last panel is filled up
// with copies of the last line, so that padding holds nothing that the operand does not.
const Group BATCH_AXES = GROUP_0;
const Group OUTER_AXES = GROUP_1;
const Group DEPTH_AXES = GROUP_2;

const int LANE_LINES = (WIDTH + THREADS - 1) / THREADS;

void main() {
    uint panels = numbers.x, depth = numbers.y;
    uint piece = workgroup_index() % size_of(DEPTH_AXES), rest = workgroup_index() / size_of(DEPTH_AXES);
    uint panel = rest % panels, count;
    Offsets start = locate(locate(origin, BATCH_AXES, rest / panels), DEPTH_AXES, piece, count);
    count = min(count, DEPTH_AXES.width);

    Offsets lines[LANE_LINES];
    UNROLL for (int index = 0; index < LANE_LINES; index++) {
        uint line = index * THREADS + gl_LocalInvocationIndex;
        lines[index] = locate_clamped(start, OUTER_AXES, panel * WIDTH + line);
        lines[index].low.x += panel * depth * WIDTH + line;
    }
    uint element = 0;
    ROLLED do {
        UNROLL for (int index = 0; index < LANE_LINES; index++) {
            Offsets at = advance(lines[index], strides_of(DEPTH_AXES), element);
            if (WIDTH % THREADS == 0 || index * THREADS + gl_LocalInvocationIndex < WIDTH)
                finish(load_early(at), at);
        }
    } while (++element < count);
}
