// What Tab offers for the parameters that take one of the engine's names.
#pragma once

#include "commands/library.h"

bool complete_dtype(struct call *call, struct value *choices);
// Those of one argument, which `map` takes by name.
bool complete_function(struct call *call, struct value *choices);
// Those that `reduce` takes by name.
bool complete_reduction(struct call *call, struct value *choices);
