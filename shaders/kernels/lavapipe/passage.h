// How the workgroups of contract_uniform.comp go through the operands, so that a core's cache holds
// what they use again.
#pragma once

#include "shaders/kernels/contract.h"

// The group whose axes count the workgroups along the rows, bands and batches.
enum { WORKGROUPS = CONTRACTION_GROUPS };

struct passage {
    int fetched;         // the operand whose part a workgroup first brings into the cache, or 0
    int64_t piece_depth; // the length of the pieces that the depth had better be split into, or 0
};

// `step` is the launch's, before anything is packed.
struct passage choose_passage(const struct step *step, const struct launch *launch,
                              const struct capabilities *capabilities);
// Adds the launch's last groups, and its first three numbers. With `goes_down` a workgroup takes
// few columns and many rows.
void launch_add_passage(struct launch *launch, const struct tile *tile, struct passage passage,
                        bool goes_down, const struct capabilities *capabilities);

// After that, gives each tile a subgroup of a straight launch, if it can be one.
void launch_straighten_tiles(struct launch *launch, const struct tile *tile,
                             const struct capabilities *capabilities);

// Of the depth, what a workgroup is meant to take.
static inline int64_t passage_depth(const struct launch *launch, struct passage passage)
{
    return passage.fetched && passage.piece_depth ? passage.piece_depth
                                                  : group_size(&launch->groups[DEPTH]);
}
