// What saving is, in either format.
#pragma once

#include "einsum/npy/outflow.h"

#include <jansson.h>

struct saving {
    int count;
    const char *const *names;
    vke_tensor *const *tensors;
    int note_count;
    const vke_archive_note *notes;
    uint32_t flags;
    struct meter meter;
    struct draft draft;
};

struct saved_format {
    uint32_t flags; // those that it takes
    vke_status (*check_member)(const char *name, vke_dtype dtype);
    vke_status (*write)(struct saving *saving);
};

// Checks the members, and has the format write them to a draft that then becomes `path`.
vke_status archive_save(const struct saved_format *format, struct saving *saving, const char *path);
// Refuses a key that is null, not UTF-8, or in `object` already.
vke_status check_key(const json_t *object, const char *key);
