// Reading files, and writing them so that they appear whole or not at all.
// A failure's message gives the cause alone, until file_explain() adds the path.
#pragma once

#include "runtime/status.h"

#include <limits.h>

// Passes a status on. A failure's message becomes "cannot <verb> '<path>': <message>".
vke_status file_explain(vke_status status, const char *verb, const char *path);

// Opens a regular file for reading, and says how long it is. The caller closes it.
vke_status file_open(const char *path, int *file, int64_t *bytes);
// Reads exactly `bytes`.
vke_status file_read(int file, int64_t offset, void *data, int64_t bytes);

// A temporary file, beside the file that it will become.
struct draft {
    int file;
    bool overwrites;
    char path[PATH_MAX], destination[PATH_MAX];
};

// If this succeeds, draft_finish() must follow.
vke_status draft_begin(const char *path, bool overwrites, struct draft *draft);
vke_status draft_append(struct draft *draft, const void *data, int64_t bytes);
// Puts the file in its place if `status` is VKE_OK. Otherwise removes it and passes `status` on.
vke_status draft_finish(struct draft *draft, vke_status status);
