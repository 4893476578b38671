// Reading and checking the cases of tests/vectors/, whose format vector.py there describes.
#pragma once

#include "tests/support/tensors.h"

#include <jansson.h>

enum { VECTOR_MAX_OPERANDS = 32 };

struct vector {
    const json_t *json;
    int count;
    vke_tensor *operands[VECTOR_MAX_OPERANDS];
    // Those of the expected result.
    vke_dtype dtype;
    struct shape shape;
};

// Computes a case's result, which the caller releases.
typedef vke_status (*vector_runner)(const struct vector *vector, vke_tensor **result);
// The runner for cases that have a `spec`.
vke_status run_spec(const struct vector *vector, vke_tensor **result);

// Checks every case of a file, and reports how many it skipped as the device lacks their dtypes.
void check_vectors(const char *file, vector_runner run);
// The same for a file that is not in tests/vectors/.
void check_vectors_in(const char *folder, const char *file, vector_runner run);

element json_element(const json_t *json);
struct shape json_shape(const json_t *json);
// The text under a key, or "" if there is none.
const char *json_text_at(const json_t *object, const char *key);

// Expects this status, a message that holds this text, and no span.
#define EXPECT_REFUSED(call, expected, text) expect_refusal(#call, call, expected, text, 0, 0)
// An `end` of 0 stands for no span.
void expect_refusal(const char *what, vke_status status, vke_status expected, const char *text,
                    size_t start, size_t end);
