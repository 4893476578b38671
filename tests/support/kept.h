// Tensors that live until their test ends, in a suite declared with `.fini = release_kept`.
#pragma once

#include "tests/support/tensors.h"

// Room for a handle. What a call puts there is released at the end.
vke_tensor **next_kept(void);
vke_tensor *keep(vke_tensor *tensor);
void release_kept(void);

// The result of a function whose last parameter is the place for it, and which must succeed.
#define KEPT(function, ...) kept_result(#function, function(__VA_ARGS__, &kept_pending))
extern vke_tensor *kept_pending;
vke_tensor *kept_result(const char *name, vke_status status);

// Each element is `first` plus its row-major position.
vke_tensor *kept_counting(vke_dtype dtype, struct shape shape, int first);
vke_tensor *kept_full(vke_dtype dtype, struct shape shape, double value);
// As small_whole_tensor(), with other numbers at each call.
vke_tensor *kept_whole(vke_dtype dtype, struct shape shape);

void expect_shape(const vke_tensor *tensor, struct shape shape);
