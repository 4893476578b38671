// What other parts of the library use of copies.c.
#pragma once

#include <vkeinsum.h>

// Replaces `*tensor` if it has another dtype. After a failure it has been released, and is null.
vke_status replace_with_cast(vke_dtype dtype, vke_tensor **tensor);
