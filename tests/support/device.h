// The device that tests run on. Criterion gives each test a process of its own.
#pragma once

#include "einsum/device.h"

#include <criterion/criterion.h>

// Ends the test, with the library's message, if a call fails.
#define MUST(call) cr_assert((call) == VKE_OK, "%s: %s", #call, vke_last_error())

// Opened on first use, under the validation layer, any message of which fails the test.
vke_device *test_device(void);
// Makes test_device() open a device with these capabilities taken away. Call it first.
void test_device_narrow(void (*narrow)(struct capabilities *capabilities));
const struct capabilities *test_capabilities(void);
// Later calls use this kernel and tile wherever they accept a step. Nulls undo it.
void test_force_kernel(const struct kernel *kernel, const struct tile *tile);
