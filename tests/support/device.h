// The device that tests run on. Criterion gives each test a process of its own.
//
// VKE_TEST_PROFILE names a profile (see profiles.c) that narrows it to stand in for another device.
// VKE_TEST_VALIDATION=0 does without the validation layer, for machines that lack it.
// VKE_TEST_SUBGROUP_SIZE fails every test unless the device has subgroups of that size.
#pragma once

#include "einsum/device.h"

#include <criterion/criterion.h>

// Ends the test, with the library's message, if a call fails. If it failed for a dtype that the
// profile takes away, or that a GPU lacks, the test counts as skipped.
#define MUST(call) cr_assert(test_passes_or_skips(call), "%s: %s", #call, vke_last_error())
bool test_passes_or_skips(vke_status status);

// Opened on first use, under the validation layer, any message of which fails the test.
vke_device *test_device(void);
// Makes test_device() open a device with these capabilities taken away too. Call it first.
void test_device_narrow(void (*narrow)(struct capabilities *capabilities));
// One such way, with which a small step is worth pieces, a copy or a check of its operands.
void leave_one_unit(struct capabilities *capabilities);
const struct capabilities *test_capabilities(void);
// Later calls use this kernel and tile wherever they accept a step. Nulls undo it.
void test_force_kernel(const struct kernel *kernel, const struct tile *tile);

// For loops over dtypes, which should pass over those that the device lacks.
bool test_has_dtype(vke_dtype dtype);
// These end the test as skipped if the device falls short.
void test_require_dtype(vke_dtype dtype);
void test_require_memory(int64_t bytes); // in one tensor
