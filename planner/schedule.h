// From steps to launches.
#pragma once

#include "planner/graph.h"
#include "planner/scratch.h"
#include "planner/tuning.h"

enum { THRIFT_MEMORY = 8, RECENT_SHADERS = 32 };

// The most that may wait in scratch memory between the launches of one step.
#define MAX_PARTIAL_BYTES (64 * MIB)

struct scheduler {
    struct plan *plan;
    const struct capabilities *capabilities;
    const struct plan_options *options;
    struct scratch scratch;
    struct arrangement *arrangement; // of the step in hand
    bool is_sketch;
    bool is_thrifty;  // with shaders
    double time_lost; // to thrift since the last new shader, in estimated nanoseconds
    struct choice bought[THRIFT_MEMORY]; // the latest that were worth a new shader
    int bought_count;
    struct recent_shader {
        struct digest form;
        int shader;
    } recent_shaders[RECENT_SHADERS];
};

// steps.c: schedules a step for each stored value of a fused graph, and one for the result.
vke_status schedule_graph(struct scheduler *scheduler, struct graph *graph);

// layout.c: sets the strides of a step's dense output, whose axes come first and have the
// value's labels. Returns how many elements it has.
int64_t layout_output(const struct graph *graph, const struct value *value, const struct step *step,
                      int64_t *strides);

// thrift.c: schedule_step(), but without a new shader where that would not pay.
vke_status schedule_thriftily(struct scheduler *scheduler, struct step *step);
// Widens a tiny launch's classes of rank, so that more launches share its shader.
void thrift_pad(const struct scheduler *scheduler, struct launch *launch);

// split.c: schedules a step of any size, in as many parts as it takes. Changes `step`.
vke_status schedule_step(struct scheduler *scheduler, struct step *step);
// Schedules the two halves of the step's longest kept axis.
vke_status schedule_kept_halves(struct scheduler *scheduler, struct step *step);
// Whether a launch can count through the step, and reach its tensors, in 32 bits.
bool step_fits_launch(const struct step *step, const struct capabilities *capabilities);

// One axis of a fold, in pieces of `length`. With `keeps_pieces` the pieces, and all slower axes,
// become kept axes of one step; without, the axis is halved into two steps.
struct cut {
    int axis;
    int64_t length;
    bool keeps_pieces;
};

// cut.c: whether the scheduler's arrangement should be given less than the step's whole fold. The
// step's kept axes come first, and its folded ones from the fastest to the slowest.
bool choose_cut(const struct scheduler *scheduler, const struct step *step, struct cut *cut);
// What to cut an axis at multiples of, so that such pieces stay aligned and fill their tiles.
int64_t cut_granule(int64_t length);

// spread.c: the part of schedule_step() for a normalised step that spreads.
vke_status schedule_spreading(struct scheduler *scheduler, struct step *step);

// normalise.c: drops unit axes, merges contiguous ones, and makes a plain copy move bits.
void step_normalise(struct step *step);

// choose.c: leaves the cheapest arrangement of a normalised step in the scheduler.
vke_status choose_arrangement(struct scheduler *scheduler, const struct step *step);
// The same for a step that spreads. Returns false if its parts, `fold` and `map`, do better.
bool choose_whole(struct scheduler *scheduler, const struct step *step, const struct step *fold,
                  const struct step *map);

// emit.c: adds the scheduler's arrangement to the plan.
vke_status emit_arrangement(struct scheduler *scheduler);
// Whether the plan has the launch's shader already.
vke_status emit_has_shader(const struct scheduler *scheduler, const struct launch *launch,
                           bool *has_shader);
