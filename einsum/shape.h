// Shapes and strides, apart from any tensor.
#pragma once

#include "runtime/status.h"

struct shape_text {
    char text[256];
};

// "[2, 3]", cut short if it is long.
struct shape_text shape_text(int rank, const int64_t *shape);
bool shapes_equal(int rank, const int64_t *shape, int other_rank, const int64_t *other);
// The number of elements. Saturates at INT64_MAX.
int64_t shape_size(int rank, const int64_t *shape);
// Empty axes count as 1. Saturates, for shapes that only a plan describes.
void shape_row_major_strides(int rank, const int64_t *shape, int64_t *strides);
// Refuses what no tensor can have: a rank or an extent out of range, or too many elements to count.
vke_status shape_check(int rank, const int64_t *shape);
