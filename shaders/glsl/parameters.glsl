// A launch's run-time values (parameters.c writes them), and finding elements with them.

#define LOADS_SCALAR 0
#define LOADS_VECTOR 1
#define LOADS_TEXEL 2
#define LOADS_UNIFORM 3
#define ON_LAVAPIPE (LOADS == LOADS_TEXEL || LOADS == LOADS_UNIFORM)

#define RUN_STRIDED 0
#define RUN_REPEATED 1
#define RUN_WIDE 2
#define RUN_SHIFTED 3
#define RUN_ALTERNATE 4
#define RUN_IN_ROWS 5
#define RUN_SPACED 6

// An offset or a stride, in elements, for each of the eight tensors. Compilers drop the unused.
struct Offsets {
    uvec4 low, high;
};

struct Axis {
    uint extent;
    uint pieces;            // the extent, counted in the width of the group that the axis leads
    uint multiplier, shift; // for dividing by `pieces`
    Offsets strides;
};

// A tensor's address (x and y), first texel (z), and always zero (w).
#if ON_LAVAPIPE
struct Binding {
    uint64_t address;
    uvec2 rest;
};
#else
#define Binding uvec4
#endif

layout(std140, set = 0, binding = 0) uniform Parameters {
    Binding given_tensors[8];
    Offsets given_origin;   // of each tensor's first element
    uvec4 sizes[2];   // of each group, in pieces
    uvec4 numbers;
    uvec4 constants[CONSTANTS];
    Axis given_axes[AXES];
} parameters;

// Zero, though no compiler knows it. Where a branch or a stored value depends on uniforms alone,
// Mesa 22 compiles the shader anew for their values at each dispatch, and leaks the code.
uint hidden_zero() { return gl_WorkGroupID.y; }

uvec4[CONSTANTS] read_constants() {
    uvec4 read[CONSTANTS];
    UNROLL for (int index = 0; index < CONSTANTS; index++)
        read[index] = parameters.constants[index] | hidden_zero();
    return read;
}

uvec4 sizes[2] = {parameters.sizes[0] | hidden_zero(), parameters.sizes[1] | hidden_zero()};
uvec4 numbers = parameters.numbers | hidden_zero();
uvec4 constants[CONSTANTS] = read_constants();
#if ON_LAVAPIPE
#include "lavapipe/parameters.glsl"
#else
#define tensors parameters.given_tensors
#define ADDRESS_OF(tensor) tensors[tensor].xy
#define origin parameters.given_origin
#define axes parameters.given_axes
#endif

layout(push_constant) uniform Part {
    uint first_workgroup;
};

// Known at compile time. Its axes are counted through as one, in pieces of `width` elements.
struct Group {
    int number, lead, rank;
    uint width;
    bool is_peeled;
    int lead_turn; // so many of the other axes are counted through before the lead
};

// The axes of a group that is compiled in are the array FIXED_AXES_N.
struct FixedAxis {
    uint extent;
    Offsets strides;
};

const Offsets NO_OFFSETS = Offsets(uvec4(0), uvec4(0));

uint workgroup_index() { return first_workgroup + gl_WorkGroupID.x; }
uint size_of(Group group) { return sizes[group.number / 4][group.number % 4]; }
Offsets strides_of(Group group) { return axes[group.lead].strides; }
uint offset_in(Offsets at, int tensor) { return tensor < 4 ? at.low[tensor & 3] : at.high[tensor & 3]; }

Offsets advance(Offsets at, Offsets strides, uint count) {
    return Offsets(at.low + strides.low * count, at.high + strides.high * count);
}

Offsets advance(Offsets at, Offsets by) { return Offsets(at.low + by.low, at.high + by.high); }

// Splits the coordinate along `axis` off `index`.
uint take_coordinate(inout uint index, int axis) {
    uint high, low;
    umulExtended(index, axes[axis].multiplier, high, low);
    uint quotient = (high + index) >> axes[axis].shift;
    uint coordinate = index - quotient * axes[axis].pieces;
    index = quotient;
    return coordinate;
}

// Moves `at` to piece `index` of a group, and says how much of the lead axis is left from there. In a
// peeled group the pieces start where tensor 0 is aligned: the first may be short, and the last empty.
Offsets locate(Offsets at, Group group, uint index, out uint remaining) {
#if LOADS == LOADS_UNIFORM
    uint extent = axes[group.lead].extent;
#else
    uint extent = axes[group.lead].extent | hidden_zero();
#endif
    UNROLL for (int place = 1; place <= group.lead_turn; place++)
        at = advance(at, axes[group.lead + place].strides, take_coordinate(index, group.lead + place));
    uint first = (group.lead_turn == group.rank - 1 ? index : take_coordinate(index, group.lead)) * group.width;
    UNROLL for (int place = group.lead_turn + 1; place < group.rank; place++) {
        uint coordinate = place == group.rank - 1 ? index : take_coordinate(index, group.lead + place);
        at = advance(at, axes[group.lead + place].strides, coordinate);
    }
    remaining = extent - first;
#if HAS_EMPTY_RUNS
    if (group.is_peeled) {
        uint skew = offset_in(at, 0) % group.width, end = min(first + group.width - skew, extent);
        first = max(first, skew) - skew;
        remaining = end - min(first, end);
        first = min(first, extent - 1);
    }
#endif
    return advance(at, strides_of(group), first);
}

Offsets locate(Offsets at, Group group, uint index) {
    uint remaining;
    return locate(at, group, index, remaining);
}

// For tiles that overhang: what lies beyond the group repeats its last piece, and is not stored.
Offsets locate_clamped(Offsets at, Group group, uint index) {
    return locate(at, group, min(index, size_of(group) - 1));
}

#if SUBGROUPS
// In a straight launch, the one of `count` parts that this subgroup takes. Those beyond the last do that again.
uint part_of_subgroup(uint count) { return min(workgroup_index() * SUBGROUPS + gl_SubgroupID, count - 1); }
#endif

// As locate(), but `remaining` is at most the width. A straight launch moves the last piece of a line back until it is whole.
Offsets locate_piece(Offsets at, Group group, uint index, const bool are_whole, out uint remaining) {
    at = locate(at, group, index, remaining);
    uint own = are_whole ? group.width : min(remaining, group.width);
    remaining = SUBGROUPS != 0 ? group.width : own;
    return advance(at, strides_of(group), own - remaining);
}

// A run is LANES × RUN neighbours along a lead axis, shared by a team of LANES invocations.
// This is where in the run an invocation's element `index` lies.
#if LANES == 1
const uint TEAMS = THREADS;
uint team_index() { return gl_LocalInvocationIndex; }
uint place_in_run(int index) { return uint(index); }
int countdown(uint count) { return int(count); }
#else
#include "lavapipe/lanes.glsl"
#endif

// What is known of a run at compile time: each invocation's first `whole` elements exist, and those from
// `used` on do not.
struct Fill {
    int whole, used;
};

const Fill ANY_FILL = Fill(0, RUN), WHOLE_FILL = Fill(RUN, RUN);

bool exists_in_run(int index, Fill fill, int remaining) {
    return index < fill.whole ? true : index < fill.used ? int(place_in_run(index)) < remaining : false;
}

// For a loop that is one of several. On lavapipe they would share the multiples of a stride by which the lanes
// pick their elements, and blend each with a mask at every trip. So there it seems to depend on the trip.
Offsets strides_in_trip(Group group, uint trip, bool has_several_loops) {
    const Offsets ONES = Offsets(uvec4(1), uvec4(1));
    return LANES > 1 && has_several_loops ? advance(strides_of(group), ONES, trip & hidden_zero()) : strides_of(group);
}
