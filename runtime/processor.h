// What a CPU driver's speed depends on in the host's processor, and Vulkan does not report.
#pragma once

#include "runtime/capabilities.h"

void processor_describe(struct capabilities *capabilities);
