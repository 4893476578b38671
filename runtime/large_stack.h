// For compilers, whose need of stack nobody promises: glslang has a frame of over 64 KiB, and AMD's
// recurses beyond the 128 KiB that a caller's thread may have in all.
#pragma once

#include "runtime/status.h"

#include <pthread.h>

// Starts a thread with such a stack, if one can be had. The program's signals stay with its own.
bool start_own_thread(void *(*function)(void *context), void *context, pthread_t *thread);
// Runs the function on a thread of its own and waits for it, passing on its status and message.
// Where no thread can be had, it runs on this one.
vke_status call_with_large_stack(vke_status (*function)(void *context), void *context);
