// The start of an NPY file: a magic string, a version, a length, and a Python dictionary.
#pragma once

#include "einsum/npy/elements.h"
#include "einsum/npy/formats.h"
#include "runtime/text.h"

enum {
    NPY_PREAMBLE_BYTES = FILE_START_BYTES, // enough to tell how long the header is
    NPY_MAX_HEADER_BYTES = 1 << 20,
    NPY_STRING_BYTES = 32, // what is kept of a string in the dictionary
};

struct npy_header {
    struct npy_encoding encoding;
    bool is_column_major;
    int rank;
    int64_t shape[VKE_MAX_RANK];
    int64_t data_offset, data_bytes; // in the file
    char descr[NPY_STRING_BYTES];
    // Set where a header is refused for its element type. A rank of -1 then means no known shape.
    bool has_foreign_type;
};

// Says how long the header is, which is within the file and the limit. `start` holds the file's
// first NPY_PREAMBLE_BYTES, or all of it if it is shorter.
vke_status npy_header_measure(const unsigned char *start, int64_t file_bytes, int64_t *bytes);
// `start` holds as many bytes as npy_header_measure() said. Succeeds only if a tensor can have the
// shape and the file has all of its elements.
vke_status npy_header_parse(const unsigned char *start, int64_t file_bytes,
                            struct npy_header *header);

// Writes the header for row-major elements in the host's byte order into an empty text.
vke_status npy_header_format(const struct npy_type *type, int rank, const int64_t *shape,
                             struct text *text);
