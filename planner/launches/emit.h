// Adds arranged launches to a schedule, with their shaders and parameters.
#pragma once

#include "planner/launches/launches.h"

enum { RECENT_SHADERS = 32 }; // more than the patterns that a network's steps commonly have

struct emitter {
    struct schedule *schedule;
    const struct capabilities *capabilities;
    int step;         // that what is emitted now is of
    double times;     // that what is emitted now will run, by the repeats around it
    struct text text; // room to write in, which the owner frees
    // Generating the text is most of what a tiny step takes to plan, so recent ones are remembered.
    struct recent_shader {
        struct digest key;
        int shader;
    } recent[RECENT_SHADERS];
};

// Its tensors all have their storage.
vke_status emit_arrangement(struct emitter *emitter, const struct arrangement *arrangement);
// Has the launches from `first` on done `count` times. It copies the moves.
vke_status emit_repeat(struct emitter *emitter, int first, int64_t count,
                       const struct planned_move *moves, int move_count);
// Whether the schedule has the launch's shader already.
vke_status emit_has_shader(struct emitter *emitter, const struct launch *launch, bool *has_shader);
