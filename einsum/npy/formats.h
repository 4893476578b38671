// Telling files apart by their first bytes, so that one of the wrong kind is refused as what it is.
#pragma once

#include "runtime/status.h"

#define NPY_MAGIC "\x93NUMPY"

enum file_format { FILE_NPY, FILE_ZIP, FILE_SAFETENSORS };

enum { FILE_START_BYTES = 12 };

// `start` holds the file's first FILE_START_BYTES, or all of it if it is shorter.
vke_status file_check_format(const unsigned char *start, int64_t file_bytes,
                             enum file_format expected);
