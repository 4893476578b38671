// The element types of NPY files, and how their bytes become a tensor's.
#pragma once

#include "runtime/status.h"

struct npy_type {
    const char *code;          // NumPy's kind and size, such as "f4"
    const char *letter, *name; // NumPy's other spellings, such as "f" and "float32"
    int bytes;
    vke_dtype dtype; // what it is loaded as
};

// How a file stores its elements.
struct npy_encoding {
    const struct npy_type *type;
    bool is_swapped; // its byte order is not the host's
};

#define NPY_HOST_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

// Reads a header's `descr`, such as "<f4". The error says what kind of array the file holds
// instead.
vke_status npy_encoding_from_text(const char *text, struct npy_encoding *encoding);
// The type whose bytes are those of a dtype.
const struct npy_type *npy_type_of(vke_dtype dtype);
// Refuses bf16, which NumPy would open as raw bytes.
vke_status npy_check_saved(vke_dtype dtype);
// Has bytes load as u8 or i8, where they would be widened.
void npy_keep_bytes(struct npy_encoding *encoding);

// Why the type that loads as bf16 does so only where a dtype is asked for.
#define NPY_VOID_PROBLEM                                                                           \
    "it holds two raw bytes for each element ('V2'), which is how ml_dtypes saves bfloat16: if "   \
    "that is what they are, ask for the dtype bf16"

// Whether the stored bytes are the tensor's as they stand, with nothing to convert or check.
bool npy_encoding_is_plain(struct npy_encoding encoding);
// Converts `count` elements, the first of which is number `first` of the file. Spoils `stored`.
// Both arrays are aligned for their elements, and do not overlap.
vke_status npy_decode(struct npy_encoding encoding, void *stored, int64_t first, int64_t count,
                      void *decoded);
