// What an archive holds, as its headers say. Knows no file and no device.
#pragma once

#include "einsum/npy/header.h"
#include "runtime/arena.h"

#include <jansson.h>
#include <vkeinsum.h>

struct member {
    vke_archive_member facts;
    // These are set for a member that can be loaded.
    struct npy_encoding encoding;
    int64_t data_offset;
    int64_t part; // its entry in a ZIP file, or which of a model's files has it
};

// A zeroed struct is empty.
struct contents {
    struct arena arena;
    struct member *members;
    vke_archive_note *notes;
    int count, note_count;
    json_t *positions; // of the members, by name
};

// Adds a member whose elements `header` describes, and which has `status`. If that is an error,
// this thread's message says why, and `header` may have no type. Refuses a name that is taken.
vke_status contents_add(struct contents *contents, const char *name, const char *stored_type,
                        const struct npy_header *header, int64_t part, vke_status status);
vke_status contents_add_note(struct contents *contents, const char *key, const char *value);
const struct member *contents_find(const struct contents *contents, const char *name);
void contents_free(struct contents *contents);

// Passes a status on. A failure's message becomes "member '<name>': <message>".
vke_status member_explain(vke_status status, const char *name);
