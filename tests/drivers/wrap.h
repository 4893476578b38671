// Standing between the engine and the driver. Each test has a process of its own, and a wrapper
// changes nothing until a test asks it to.
#pragma once

#include <vulkan/vulkan.h>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names

// Starts the definition of a function's wrapper, at the start of a line for CMakeLists.txt to find.
// The wrapper reaches the driver by calling `__real_` and the name.
#define WRAP(function, type, ...)                                                                  \
    __typeof__(function) __real_##function, __wrap_##function;                                     \
    type __wrap_##function(__VA_ARGS__)

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

// The struct of this type in the chain that starts with `first`, or null.
static inline void *find_link(const void *first, VkStructureType type)
{
    VkBaseOutStructure *link = (VkBaseOutStructure *)first;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}
