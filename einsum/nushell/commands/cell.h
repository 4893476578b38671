// One number out of a Nushell value, and into a dtype.
#pragma once

#include "commands/library.h"

#define FIGURES "0123456789"

// Null, or text that is all spaces.
bool is_empty_cell(const struct value *cell);
// Whether the cell is among `names`: the same number, or the same text but for case and spaces.
bool is_named_cell(const struct value *cell, const struct value *names);
// A record of exactly `re` and `im`.
bool is_complex_record(const struct value *value);
double real_part(vke_scalar number);
// From an int, a float, or a complex record of those.
bool number_from(const struct value *value, vke_scalar *number);
// From decimal text, `inf` or `nan`, with spaces around it. Nothing ambiguous is taken.
bool number_from_text(const struct value *text, vke_scalar *number);
// From any of those, a bool or its name, a duration or a file size. With `has_decimal_comma`, text
// is as in 1.250,5.
bool number_from_cell(const struct value *cell, bool has_decimal_comma, vke_scalar *number);

// The dtype in which the host holds numbers of `dtype`: f32 for the 16-bit ones, and i32 for bytes.
vke_dtype host_dtype(vke_dtype dtype);
// Whether a whole number is within the range of an integer dtype.
bool dtype_holds(vke_dtype dtype, double whole);
// Writes element `index` of an array of host_dtype(dtype). Returns null, or why it does not fit.
const char *store_number(vke_scalar number, vke_dtype dtype, void *numbers, int64_t index);
