// Checking the values of the operands that a spec reads with `@`, before anything is written.
#pragma once

#include "einsum/recipe.h"

// Waits for the device if the program has checks. The error names the first index at fault.
vke_status check_indices(const struct recipe *recipe, const struct program *program,
                         vke_tensor *const operands[], struct destination destination);
