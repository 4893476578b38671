// What this process has used of the host.
#pragma once

#include <stdint.h>

// The most memory that it has held so far.
int64_t peak_resident_bytes(void);
