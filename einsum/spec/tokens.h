// The names and numbers of a formula.
#pragma once

#include "einsum/spec/scanner.h"
#include "shaders/formula.h"

// Each reads from a scanner at the start of one, and describes it as a node without arguments.
// The error for an unknown name offers the one that it is surely a slip for, if any.
vke_status scan_name(struct scanner *scanner, int operand_count, struct node *node);
vke_status scan_number(struct scanner *scanner, struct node *node);

// Whether the language has a meaning of its own for this name, other than as an operand. A `let`
// may hide the scans and sorts, so that specs which use those words as names keep their meaning.
bool is_keyword(const char *name, size_t length);
// The operand that a name such as `c` or `a12` stands for, or -1.
int64_t operand_named(const char *name, size_t length);

// The negative of a literal, which is exact also for the least i64.
struct number number_negated(struct number number);
