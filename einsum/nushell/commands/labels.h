// The labels that `into-nu` puts in front of each row.
#pragma once

#include "commands/library.h"

// `labels` is a list of plain values, or a table of them. The array has its columns already.
bool attach_labels(struct call *call, const struct value *labels, struct array *array);
