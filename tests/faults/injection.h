// Makes the engine's host allocations and Vulkan calls fail, and counts what it holds.
#pragma once

#include <stdbool.h>

enum fault {
    FAULT_ONCE,    // one allocation or Vulkan call runs out of memory
    FAULT_LASTING, // so do all after it
    FAULT_LOSS,    // the device is lost, in one of the calls that can report it
};

// Lets `spared` of the calls that could suffer the fault succeed, and fails the next.
void fault_arm(enum fault fault, long spared);
// Returns the function in which the fault began, or null if it was not reached.
const char *fault_disarm(void);

long live_host_blocks(void);
long live_vulkan_objects(void);
