// What the contraction kernels for GPUs share: a workgroup owns a block of outputs, and passes both
// operands through shared memory.
#pragma once

#include "shaders/kernels/contract.h"

struct block {
    int rows, columns, depth;
    int threads, run;
};

// contract_copies.c

// Which operands are first copied into a layout that suits the kernel. They are bits, and count
// after any exchange of the operands.
struct copies {
    unsigned tensors;
    enum value_type narrowed; // what an operand of another type becomes, if `narrows`
    bool narrows;
};
typedef bool arrange_copied(const struct step *step, const struct capabilities *capabilities,
                            struct copies copies, struct arrangement *arrangement);
// Leaves the cheapest arrangement, with copies of those operands that are fetched badly without.
bool arrange_best_copies(const struct step *step, const struct capabilities *capabilities,
                         struct copies needed, struct arrangement *arrangement,
                         arrange_copied *arrange);
// Empties the arrangement, adds the launches that copy, and returns the contraction that follows
// them. Its operands are exchanged if block_exchanges() says so.
struct step *start_copied_contraction(const struct step *step,
                                      const struct capabilities *capabilities, struct copies copies,
                                      struct arrangement *arrangement);

// Neighbouring threads hold neighbouring columns, so those should be the output's fastest axis.
static inline bool block_exchanges(const struct step *step)
{
    return step->axes[fastest_axis(step, 0)].strides[RIGHT] == 0;
}

// contract_blocks.c

// Adds the launch of such a contraction, with its groups and its workgroups.
struct launch *block_launch_add(struct arrangement *arrangement, struct step *contraction,
                                const struct capabilities *capabilities, const char *template_name,
                                struct block block);
// Chooses how a block's `columns` along a group are stored, and gives the macros of
// contract_staged.glsl. Returns its STAGED_STRIDE, which is 0 if the totals need not be staged.
int block_define_output(struct launch *launch, const struct group *along, int columns,
                        bool is_always_staged);
// Gives the macros ROWS, COLUMNS, DEPTH, RAGGED_DEPTH, LEFT_ALONG_DEPTH and RIGHT_ALONG_DEPTH.
void block_define(struct launch *launch, struct block block);
// Those, and the rest that contract_slices.glsl needs, with the operands' access. Runs of the type
// `other` pass through shared memory too.
void block_define_slices(struct launch *launch, struct block block, enum value_type other,
                         int buffers);
// Gives UNROLLED_DEPTHS for contract_depths.glsl. The instructions are one thread's.
void block_define_unrolling(struct launch *launch, int depth, int instructions_per_depth);
// The group along which neighbouring threads fetch an operand.
const struct group *block_fetch_direction(const struct launch *launch, int tensor);
// For a block's elements of both operands at one depth, once their access is chosen.
double block_fetch_cost(const struct launch *launch, const struct rates *rates, struct block block);
// A run must not cross from one line of a group's lead axis into the next.
bool group_has_whole_runs(const struct group *group, int run);

// contract_waves.c

// Sets cost, fold limit and the pieces of the fold, for the step that the launch was made from.
// `speed` is that of the arithmetic, relative to the best that plain registers do.
void block_launch_estimate(struct arrangement *arrangement, const struct step *step,
                           const struct capabilities *capabilities, struct block block,
                           double speed);
