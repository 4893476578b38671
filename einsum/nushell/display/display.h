// The two ways in which `show` prints a matrix that has elements. Neither ends its last line.
#pragma once

#include "commands/library.h"

#include <stdio.h>

// With a heading, that is a screen of under 40 lines.
enum { MAX_LINES = 38, LINE_WIDTH = 80 };

bool print_numbers(struct call *call, vke_tensor *tensor, FILE *text);
bool print_heatmap(struct call *call, vke_tensor *tensor, bool is_coloured, FILE *text);
