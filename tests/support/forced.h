// Steering a spec through one of the device's tiled kernels.
#pragma once

#include "tests/support/device.h"

// Forces the kernel such as "rows" or "contract" that loads in the device's own way. Its last tile,
// which takes any dtype and compiles fastest, is forced too.
void test_force_tiled(const char *prefix);
// The same with the tile of so many rows and runs, if the kernel has one.
void test_force_tile(const char *name, int rows, int run);
// Whether it is made for another kind of device, and so has most of its tests there.
bool test_is_foreign(const struct kernel *kernel);
// The bits that any launch of the spec sets in its template's macro.
int64_t test_macro_bits(const char *name, const char *spec, int count,
                        vke_tensor *const operands[]);
// Whether any launch of the spec gives its template's macro another value than 0.
bool test_sets_macro(const char *name, const char *spec, int count, vke_tensor *const operands[]);
// How many short axes the leads of the launches' first groups have skipped.
int test_count_skipped_axes(const char *spec, int count, vke_tensor *const operands[]);
// Whether any launch of the spec matches.
bool test_has_launch(bool (*matches)(const struct launch *launch), const char *spec, int count,
                     vke_tensor *const operands[]);
// One such match: the lanes take neighbours in a table as one vector.
bool reads_table_in_runs(const struct launch *launch);
// Whether any step of the spec runs on the forced tile.
bool test_reaches_forced_tile(const char *spec, int count, vke_tensor *const operands[]);
int test_count_launches(const char *spec, int count, vke_tensor *const operands[]);
// Whether a step is run in pieces that each have launches of their own, as a mask asks for.
bool test_skips_masked_ends(const char *spec, int count, vke_tensor *const operands[]);
