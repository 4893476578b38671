// One character of UTF-8 at a time.
#pragma once

#include <stddef.h>

enum { UTF8_MAX_BYTES = 4 };

// Returns the character's length in bytes, or 0 if it is not valid UTF-8.
size_t utf8_decode(const char *text, int *code_point);
// Returns how many bytes it wrote. It adds no terminator.
size_t utf8_encode(int code_point, char *text);
