// Seeded networks of many small tensors, as lines like those of cases.txt.
#pragma once

#include "runtime/text.h"

void write_network(uint64_t seed, struct text *line);
