// What the contraction kernels for GPUs share: a workgroup owns a block of outputs, and passes both
// operands through shared memory.
#pragma once

#include "shaders/kernels/contract.h"

struct block {
    int rows, columns, depth;
};

// Adds the launch, with its groups, its workgroups, and the macro OUTPUT_RUN. It may exchange the
// operands.
struct launch *block_launch_add(struct arrangement *arrangement, const struct step *step,
                                const struct capabilities *capabilities, const char *template_name,
                                struct block block);
// Gives the macros ROWS, COLUMNS, DEPTH, LEFT_ALONG_DEPTH and RIGHT_ALONG_DEPTH.
void block_define(struct launch *launch, struct block block);
// Those, and the rest that contract_slices.glsl needs, with the operands' access. Runs of the type
// `other` pass through shared memory too.
void block_define_slices(struct launch *launch, struct block block, enum value_type other);
// For a block's elements of both operands at one depth.
double block_fetch_cost(const struct launch *launch, const struct rates *rates, struct block block);
// The group along which neighbouring threads fetch an operand.
const struct group *block_fetch_direction(const struct launch *launch, int tensor);
// Sets cost and fold limit, once the operands' access is chosen. `speed` is that of the arithmetic,
// relative to the best that plain registers do.
void block_launch_estimate(struct arrangement *arrangement, const struct capabilities *capabilities,
                           struct block block, double speed);
// A run must not cross from one line of a group's lead axis into the next.
bool group_has_whole_runs(const struct group *group, int run);
