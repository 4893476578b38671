// A command's operands as tensors of one device, held until the call ends. Plain numbers, lists and
// tables are uploaded, and take the device of the resident operands and the dtype that those are
// promoted to. Fractions and complex numbers promote it further where they have to.
#pragma once

#include "commands/resident.h"
#include "commands/transfer.h"

struct operands {
    int count;
    vke_tensor **tensors;
    struct placement placement; // has the dtype that they are all promoted to
};

struct shapes {
    int count, *ranks;
    int64_t **extents;
    vke_dtype *dtypes;
    struct placement placement;
};

// The piped input, which must be there.
bool require_input(struct call *call, const struct value **input);
bool operand_from(struct call *call, const struct value *value, vke_tensor **tensor);
bool input_operand(struct call *call, vke_tensor **tensor);
// The input and --axis. Without that flag the input is flattened.
bool input_along_axis(struct call *call, vke_tensor **tensor, int *axis);
// One more operand, which may be of another dtype than `partner`.
bool operand_beside(struct call *call, const struct value *value, const vke_tensor *partner,
                    vke_tensor **tensor);
// One that is to become part of `partner`, and so must have its dtype.
bool operand_like(struct call *call, const struct value *value, const vke_tensor *partner,
                  vke_tensor **tensor);
// The piped input, if any, and then the arguments from `first` on. A piped list of matrices counts
// as that many operands. An argument before `first` is a spec or a formula, and the operands that
// it takes positions from are integers, whatever the dtype of the others.
bool gather_operands(struct call *call, uint32_t first, struct operands *operands);
// Whether the value has a form that an operand can have.
bool is_operand(const struct value *value);
// Where no dtype was asked for, complex numbers get the complex dtype of the default's precision.
void allow_for_complex(const struct call *call, const struct nested *nested, vke_dtype *dtype);
// The shapes that --shapes gives in place of operands, with the dtypes of --dtypes or --dtype.
bool shapes_from_flag(struct call *call, const struct value *flag, struct shapes *shapes);
// Tensors of zeros with those shapes.
bool operands_from_shapes(struct call *call, const struct value *flag, struct operands *operands);
