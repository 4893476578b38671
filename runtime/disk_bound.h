// Keeping the disk cache's folder within its bound.
#pragma once

#include "runtime/numbers.h"

#define DISK_CACHE_BYTES (256 * MIB)

// Notes that a file of this size was put in the folder. Now and then it removes the files that were
// changed longest ago, of those named by a digest alone or as temporary files are.
void disk_bound_note(const char *folder, int64_t bytes);
