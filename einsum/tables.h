// The results that a sliced run keeps from one slice for others; see planner/slicing/reuse.h.
#pragma once

#include "einsum/dispatch.h"

// Of one variant of slice.
struct kept_tables {
    const struct plan *plan;
    int variant;
    struct buffer **buffers;
    int64_t **held; // for each table and entry: which pieces it is of, as their key plus one
    // Of the slice in hand.
    bool *is_due;  // for each step
    bool *is_read; // for each storage: a step that is due reads it
};

// They must be destroyed even if this fails, and before the arena is freed.
vke_status tables_create(struct arena *arena, struct run *run, int variant,
                         struct kept_tables *tables);
void tables_destroy(struct kept_tables *tables);
// Finds the steps that a slice has to run, and takes it that they will. `firsts` is as
// slicing_locate() gives it. Fills in the tables' `places`, which are by storage.
void tables_look_up(struct kept_tables *tables, const int64_t *firsts, struct place *places);
// Numbers the combinations of these sliced labels' pieces from 0, and gives that of a slice. It
// counts only the pieces that the slice's variant has, or all of them.
enum { ANY_VARIANT = -1 };
int64_t pieces_key(const struct slicing *slicing, int variant, uint64_t labels,
                   const int64_t *firsts);
