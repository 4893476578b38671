// Writing a spec and running it, for a caller who never sees it.
#pragma once

#include "einsum/operations/arguments.h"
#include "runtime/text.h"

// Each axis has a label of its own above ASCII, which leaves the letters free for other uses.
// There are labels for twice VKE_MAX_RANK.
void write_label(struct text *spec, int axis);
// The labels of all axes but those left out, each of which is replaced by `instead`.
void write_labels(struct text *spec, int rank, axis_set left_out, const char *instead);

// Passes a status on, having taken any position in a spec out of its error.
vke_status without_position(vke_status status);
// vke_einsum() and vke_einsum_into(), which also free the spec.
vke_status run_written(struct text *spec, int count, vke_tensor *const operands[],
                       vke_tensor **result);
vke_status run_written_into(struct text *spec, int count, vke_tensor *const operands[],
                            vke_tensor *target);
