// Programs in words, for inspection and for the log.
#pragma once

#include "einsum/program.h"

// Describes each step of the program's full slice. Sources are those of the program, or "" once it
// has dropped them. Integer labels are shown as letters, afresh in each step.
vke_status describe_steps(struct arena *arena, const struct program *program, struct watch *watch,
                          vke_plan_step **steps);

// These do nothing unless the device's log wants it. A failure costs only the message.
void log_program(vke_device *device, const struct program *program);
void log_rejection(vke_device *device, const struct planned_launch *launch, const char *reason);
void log_timings(vke_device *device, const struct program *program, const double *nanoseconds,
                 int count);
