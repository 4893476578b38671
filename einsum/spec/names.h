// The names that `let` gives to formulas. A definition is parsed like any formula, and stays among
// the nodes. A use repeats as little of it as keeps the meaning that it would have in parentheses.
#pragma once

#include "einsum/spec/spec.h"

struct name {
    struct span span;
    int first, last; // of its nodes
    int depth;       // to which its formula is nested
    bool is_shared;  // it means the same wherever it stands, so a use repeats only its root
};

struct names {
    const char *text;
    struct name *each;
    int count;
};

// The name that is spelled like these bytes of the text, or null.
const struct name *names_find(const struct names *names, struct span span);
// Refuses what cannot be a new name.
vke_status names_check_new(const struct names *names, struct span span, int operand_count);
// For the nodes of the formula from `name.first` on.
vke_status names_add(struct arena *arena, struct names *names, const struct formula *formula,
                     struct name name);
