// What befalls the process as a whole: forking, exiting, and the unloading of this library.
#pragma once

#include "runtime/status.h"

// Runs before the constructors of a program that has this library linked in.
#define EARLY_CONSTRUCTOR __attribute__((constructor(101)))

// Grows by one in the child of each fork. What was made under a smaller number belongs to a parent:
// its threads are gone, and its locks may be held for good.
unsigned process_forks(void);
// For a child that is about to start threads, after its parent forked with a driver running.
void process_retire_dead_threads(void);

// Sets what exit() calls once it has begun and no driver call is under way.
void process_on_exit(void (*finish)(void));
// exit() runs what was registered last first, and drivers and compilers register the destructors of
// their globals as they come to use them. Call this after they may have, to come before those.
void process_renew_exit_hook(void);
// Whether that hook has run, so that those globals may be gone.
bool process_is_exiting(void);
// Fails if it has.
vke_status process_check_not_exiting(void);

// Around compiling, and around making or destroying a device: exit() waits for these, and once it
// has begun they fail to begin.
vke_status process_begin_driver_call(void);
void process_end_driver_call(void);

// Destructors run at exit too, where the system will reclaim everything and other threads may still
// be at work. So they act only if this holds. They run in the order below, after any of a program
// that has this library linked in and may still release its handles.
bool process_is_unloading(void);
#define DEVICES_DESTRUCTOR __attribute__((destructor(102)))
#define INSTANCE_DESTRUCTOR __attribute__((destructor(101)))
