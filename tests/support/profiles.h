// Narrowed capabilities, with which one device stands in for others.
#pragma once

#include "runtime/capabilities.h"

struct profile {
    const char *name;
    // Only takes away, or changes what is a matter of speed, so that any device can run the result.
    void (*narrow)(struct capabilities *capabilities);
};

// Null if there is none of this name.
const struct profile *profile_named(const char *name);
