// Flags that take one of a few words, which Tab offers too.
#pragma once

#include "commands/library.h"

// A null name ends a table of these. Other libraries' words for the same have no description.
struct named {
    const char *name;
    int value;
    const char *description;
};

// Leaves `*value` as it is if the flag is not given.
bool named_flag(struct call *call, const char *flag, const struct named *table, int *value);
bool complete_named(struct call *call, const struct named *table, struct value *choices);

// --reduce, as a vke_reduction.
bool reduce_flag(struct call *call, int *reduction);
bool complete_reduce(struct call *call, struct value *choices);
