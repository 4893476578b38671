// What to advise for a table whose text is not read as numbers.
#pragma once

#include "commands/nested.h"

// Whether text that is no number to us is one to people, such as 1,5 or $20 or 12%.
bool looks_numeric(const char *text);
// `column` is null outside a table.
const char *remedy_for_text(struct call *call, const struct nested *nested, int64_t row,
                            const char *column, const char *text);
// For a table without any numbers, whose first column has this name.
const char *remedy_for_columns(struct call *call, const char *column);
