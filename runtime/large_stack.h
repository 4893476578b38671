// For compilers, whose need of stack nobody promises: glslang has a frame of over 64 KiB, and AMD's
// recurses beyond the 128 KiB that a caller's thread may have in all.
#pragma once

#include "runtime/status.h"

// Runs the function on a thread of its own and waits for it, passing on its status and message.
// Where no thread can be had, it runs on this one.
vke_status call_with_large_stack(vke_status (*function)(void *context), void *context);
