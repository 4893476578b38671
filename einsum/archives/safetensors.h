// The start of a safetensors file: a length, and a JSON object that places each tensor in the rest.
#pragma once

#include "einsum/archives/contents.h"

#define SAFETENSORS_NOTES_KEY "__metadata__"

enum {
    SAFETENSORS_LENGTH_BYTES = 8,
    SAFETENSORS_MAX_HEADER_BYTES = 100000000,
};

// The format's name for a dtype. Null for c128.
const char *safetensors_type_name(vke_dtype dtype);

// Says how long the JSON is, which is within the file and the limit. `start` holds the file's first
// FILE_START_BYTES, or all of it if it is shorter.
vke_status safetensors_measure(const unsigned char *start, int64_t file_bytes, int64_t *bytes);
// Refuses all but an object. The caller releases it.
vke_status safetensors_parse_json(const char *text, int64_t bytes, json_t **object);
// Checks that the header's tensors cover the file from `data_offset` on, each byte once.
vke_status safetensors_check(json_t *header, int64_t data_offset, int64_t file_bytes);
// Adds one tensor of a header that has passed that check.
vke_status safetensors_add(struct contents *contents, const char *name, const json_t *object,
                           int64_t data_offset, int64_t part);
// Adds an object's pairs as notes. A value that is no string is given as JSON.
vke_status safetensors_add_notes(struct contents *contents, json_t *notes);
