// A spec, parsed but not yet applied to any shapes.
#pragma once

#include "einsum/spec/scanner.h"
#include "planner/problem.h"

enum {
    SPEC_MAX_BYTES = 16 << 20,
    SPEC_MAX_OPERANDS = 100000,
    SPEC_MAX_RESULTS = 64,
    TERM_MAX_SUBSCRIPTS = 4096,
    TERM_MAX_BRACKETS = 64,
    BRACKET_MAX_ADDENDS = 64,
    FORMULA_MAX_NODES = 4096,
    FORMULA_MAX_DEPTH = 128,
};

// Of a number in a bracket, and of a position that they come to. The sum of many still fits.
#define BRACKET_MAX_POSITION ((int64_t)1 << 56)

static inline vke_status fail_far_position(struct span span)
{
    return fail_at(VKE_ERROR_LIMIT, span, "a position in a bracket is beyond the limit of 2^56");
}

// A label's name is its code point, its word's place in the vocabulary, or the integer that the
// caller chose. These are the others.
enum {
    NAME_ELLIPSIS = -1,
    NAME_UNIT = -2,    // a lone dot, or among words also 1 and ()
    NAME_GROUP = -3,   // the next `group_size` subscripts make one axis
    NAME_BRACKET = -4, // in an input: the next of the term's brackets
};

struct subscript {
    int name;
    int group_size;
    uint32_t start, end; // in the text; both 0 where there is none
};

// Brackets hold names where labels belong, as written, and only what the text tells. One in an
// output stands among the subscripts as the label that it scatters along.
struct term {
    struct subscript *subscripts;
    struct bracket *brackets;
    int count, bracket_count;
    struct span span;
};

struct given_size {
    int name;
    int64_t size;
    struct span span;
};

// In the formula, NODE_INDEX and NODE_SIZE hold a name in `slot`. A reduction or a draw holds the
// names in its brackets in `folded`, as written, with a null array if it has none, and topk the
// name after its arrow in `onto`. Whatever stands
// in parentheses `is_one_term`, and no node has a type. A node that a name stands for may have
// several users.
struct spec {
    int input_count, output_count, size_count;
    struct term *inputs, *outputs;
    bool has_output; // or else binding fills in the only one
    struct span outputs_span;
    bool has_integer_labels; // messages show names as numbers
    struct vocabulary vocabulary;
    struct given_size *sizes;
    struct formula *formulas; // one for each output, with its own copy of the names that it uses
};

static inline struct span subscript_span(const struct subscript *subscript)
{
    return (struct span){subscript->start, subscript->end};
}

// Both allocate in the arena, and keep no pointer into the text.
vke_status spec_parse(struct arena *arena, const char *text, int operand_count, struct spec *spec);
// Parses what follows a '[' among the subscripts, up to and with its ']'.
vke_status bracket_parse(struct arena *arena, struct scanner *scanner, int operand_count,
                         bool is_output, struct bracket *bracket);
// Parses the rest of a text, for a spec that has its terms. No text gives the sum of the product.
vke_status formula_parse(struct arena *arena, struct scanner scanner, struct spec *spec);
