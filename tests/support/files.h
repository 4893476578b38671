// Files that a test makes for itself.
#pragma once

#include "tests/support/device.h"

// For a suite's .init and .fini: the test runs in an empty folder of its own, which is then
// removed.
void enter_temporary_folder(void);
void remove_temporary_folder(void);

void write_file(const char *path, const void *contents, size_t bytes);
// The whole file, followed by a zero byte. The caller frees it.
char *read_file(const char *path, size_t *bytes);
// How many entries a folder has, hidden ones included.
int count_files(const char *folder);
// An NPY file of format `major`.0 around any text as its dictionary, which is not padded.
void write_npy(const char *path, int major, const char *dictionary, const void *data, size_t bytes);
