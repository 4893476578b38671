// Reading a number, nested lists or a table, as people have them. Whatever is refused, the error
// names its place and the remedy.
#pragma once

#include "commands/library.h"

enum empty_rows {
    // Skipped, unless the table has one column. There such a row is a missing value, and without it
    // the column would no longer line up with those that it was taken from.
    EMPTY_ROWS_BY_WIDTH,
    EMPTY_ROWS_SKIPPED,
    EMPTY_ROWS_KEPT,
};

struct nested {
    const struct value *value;
    const struct value *fill; // stands in for empty cells; may be null
    enum empty_rows empty_rows;
    const struct value *missing; // a list of further cells that count as empty; may be null
    bool has_decimal_comma;
    bool leaves_out_text; // a table's columns that hold no numbers
    // What nested_measure() finds.
    bool skips_empty_rows;
    struct shape shape;
    int64_t size;
    bool has_complex, has_fractions; // an infinity or a NaN counts as a fraction
    double least, greatest;          // of the real parts and 0
    const struct value *header;      // a table's first row
    bool *is_ignored;                // for each of its fields
};

// Finds the shape and a table's columns, without checking the cells.
bool nested_measure_shape(struct call *call, struct nested *nested);
// Does that, and checks all that does not depend on a dtype.
bool nested_measure(struct call *call, struct nested *nested);
// `numbers` has room for `size` elements of host_dtype(dtype).
bool nested_store(struct call *call, const struct nested *nested, vke_dtype dtype, void *numbers);
