// Plans typical calls for a device that need not exist, to reach the shaders of the GPU kernels.
#pragma once

#include "planner/plan.h"

struct survey_case {
    enum family family;
    vke_dtype dtype; // of the operands, but for indices, which are i64
    const char *spec;
    int count;
    int64_t shapes[8][12]; // each ends with 0
};

// Within a family, the first case of each dtype is the most common call.
extern const struct survey_case survey_cases[];
extern const int survey_case_count;

// A desktop GPU with every optional feature but matrix units.
struct capabilities survey_device(uint32_t vendor, int subgroup_size);

// "h100" or "navi31", with their matrix units. Fails where glslang is too old for those.
vke_status survey_named_device(const char *name, struct capabilities *capabilities);

// The schedule of its first slice, which must be freed even if this fails.
vke_status survey_plan(const struct survey_case *call, const struct capabilities *capabilities,
                       const struct plan_options *options, struct schedule *schedule);
// The source of the first launch that uses the tile, but for one that packs, or null.
const char *survey_find_shader(const struct schedule *schedule, const struct tile *tile);
