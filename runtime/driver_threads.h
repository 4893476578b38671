// lavapipe runs a dispatch on worker threads that sleep between dispatches. In a virtual machine
// Linux may wake them all on one core, and a dispatch of a few milliseconds ends before any is
// moved.
#pragma once

#include "runtime/status.h"

// Calls `create_device` on another thread, and gives each worker that the driver starts meanwhile
// its own share of the cores that the caller may use. No other thread is touched. Workers that
// cannot be found, or outnumber the cores, stay as they are, and so do all with
// VKE_SPREAD_THREADS=0.
vke_status create_and_spread_workers(vke_status (*create_device)(void *context), void *context);
