// A step arranged for one kernel and tile: all that its shader and its parameters are made from.
#pragma once

#include "shaders/loading.h"
#include "shaders/step.h"

enum {
    LAUNCH_MAX_GROUPS = 6,
    LAUNCH_MAX_DEFINES = 28,
    GROUP_MAX_RANK = 32, // a launch counts in 31 bits, and no axis of a step is shorter than 2
};

// Axes that a kernel counts through as one, fastest first. It takes the first, the lead axis,
// `width` elements at a time.
struct group {
    int rank;
    int padded_rank; // what the shader is compiled for, so that similar steps share it
    int64_t width;
    bool is_virtual; // its strides count something other than elements
    bool is_fixed;   // its extents and strides are compiled in
    // Its pieces start where tensor 0 is aligned, which may differ from one line to the next.
    bool is_peeled;
    int lead_turn; // so many of the other axes are counted through before the lead moves on
    struct step_axis axes[GROUP_MAX_RANK];
};

// How a run of one tensor is read or written. The values are those of parameters.glsl.
// A shifted run is not aligned, and is taken out of two wide loads that are.
// An alternate one is every other element of a wide one that is twice as long.
// One in rows goes on from one short row to the next, wherever those lie.
// A spaced one is a single whole vector, whose stride is compiled in.
enum run_access {
    RUN_STRIDED,
    RUN_REPEATED,
    RUN_WIDE,
    RUN_SHIFTED,
    RUN_ALTERNATE,
    RUN_IN_ROWS,
    RUN_SPACED
};

struct launch {
    const struct step *step; // its axes are in the groups, and only those count
    const char *template_name;
    const struct loading *loading;
    bool reads_exactly; // as in the capabilities
    int threads;        // in a workgroup
    int lanes;          // invocations that share a run
    int run;            // elements of a run that each of them holds

    struct weights weights;
    enum run_access access[STEP_MAX_TENSORS];
    unsigned early_tensors; // bits: the inputs that the template loads itself, before the finish
    unsigned word_tensors;  // likewise: the narrow ones that are aligned for wider words
    unsigned unit_tensors;  // likewise: those of members.glsl

    int group_count, define_count;
    struct {
        const char *name;
        int value;
    } defines[LAUNCH_MAX_DEFINES];
    uint32_t numbers[4];    // run-time values whose meaning is the template's
    int threads_along;      // the runs' group, if a subgroup has fewer than all of them there
    bool reaches_as_step;   // its groups overlap, so the step's axes tell what it reaches
    bool keeps_many_totals; // which hide latency that other kernels need more threads for
    bool pairs_rows;        // two of a tile's rows are neighbours in tensor 0, and share a store
    // If not 0, whole vectors of tensor 0 are written through its view, so many bytes at a time.
    int view_unit;
    // If not 0 it is straight, as result_view.h explains, and a workgroup has so many times its
    // `threads`.
    int subgroups;
    int64_t workgroups;
    int further_turns;      // that each of them takes after its first
    int64_t wave;           // how many of them it takes to keep the device busy
    double cost, wave_cost; // estimated nanoseconds: for all of them, and for one wave
    int unrolled; // instructions, where a kernel has so many that compiling them takes long
    struct group groups[LAUNCH_MAX_GROUPS];
};

static inline bool launch_has_runs(const struct launch *launch)
{
    return launch->lanes * launch->run > 1;
}

static inline enum views launch_views(const struct launch *launch)
{
    return launch->loading->reads_texels ? VIEWS_OF_TEXELS
           : launch->view_unit > 0       ? VIEW_OF_RESULT
                                         : VIEWS_NONE;
}

// Gives the template a macro.
void launch_define(struct launch *launch, const char *name, int value);
// Adds an empty group of width 1.
struct group *launch_add_group(struct launch *launch);
// Adds `count` groups, not yet closed, and each of the step's axes to the one that it names.
void launch_add_named_groups(struct launch *launch, int count);

// Merges what neighbours it can, gives an empty group a unit axis, and sets the padded rank.
void group_close(struct group *group);
// Among its axes from number `first` on, the earliest along which the tensor moves least.
int group_fastest_axis(const struct group *group, int first, int tensor);
// Leaves an axis `length` long, which divides it, and adds the rest of it as the next. There must
// be room.
void group_cut_axis(struct group *group, int axis, int64_t length);
// Moves an axis to an earlier place.
void group_move_axis(struct group *group, int axis, int place);
// If the group starts with short axes and then a long one, has that lead, though it is counted in
// its turn as before. Returns whether it does.
bool group_skip_short_axes(struct group *group);
// Elements, and pieces of `width` elements.
int64_t group_size(const struct group *group);
int64_t group_pieces(const struct group *group);
int64_t group_lead_pieces(const struct group *group);

// Whether every run along the lead axis of `along` starts at a multiple of `alignment` elements.
bool launch_aligns_runs(const struct launch *launch, const struct group *along, int tensor,
                        int64_t alignment);
// Whether a tensor allows wide loads along the lead axis of `along`.
bool launch_allows_wide(const struct launch *launch, const struct group *along, int tensor);
// Whether an invocation can put two neighbours along that axis into one store of tensor 0.
bool launch_stores_neighbours(const struct launch *launch, const struct group *along);
// Adds a tensor with wide access to the `word_tensors`, if it belongs there.
void launch_note_words(struct launch *launch, const struct group *along, int tensor);
// Chooses how the tensors in the bit set are accessed in runs along the lead axis of `along`.
void launch_choose_access(struct launch *launch, const struct group *along, unsigned tensors);
// The same for a kernel that goes through `along` in runs, and finds them with locate(). Sets the
// group's width. On a GPU it may first change the run to 16 bytes, and may peel the group.
void launch_choose_runs(struct launch *launch, struct group *along, unsigned tensors);
// The same without peeling, for a kernel that writes each run along another group too.
void launch_choose_fixed_runs(struct launch *launch, struct group *along, unsigned tensors);
// Bits: the tables in which the step may look up at an offset that differs along the axis.
unsigned find_scattered_tables(const struct step *step, const struct step_axis *axis);
// For a kernel that reads nothing but runs along `along`, after it has chosen those: where the
// lanes look up neighbours in a table, they take them as one vector.
void launch_choose_table_runs(struct launch *launch, const struct group *along);
// The offsets that the launch reaches in a tensor, counted like the tensor's own offset.
struct reach launch_reach(const struct launch *launch, int tensor);
