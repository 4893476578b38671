// Lending a file's pages to the device.
#pragma once

#include "runtime/memory.h"

// A buffer over the first `bytes` of an open file, which may then be closed. Nothing may write to
// the buffer. VKE_ERROR_UNSUPPORTED means that the device or the file does not allow it.
vke_status buffer_from_file(struct device *device, int file, int64_t bytes, struct buffer **buffer);
