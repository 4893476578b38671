// What is left of a shader when only its addresses matter: a list of operations on whole numbers,
// with all calls inlined. Each lane of a workgroup has its own value in each cell.
#pragma once

#include "runtime/arena.h"

// Cells that every routine has. The first holds whatever comes from tensors or from arithmetic that
// is not followed, and the others what the GLSL built-ins are made from.
enum {
    CELL_DATA,
    CELL_ZERO,
    CELL_THREAD,
    CELL_WORKGROUP,
    FIXED_CELLS,
};

// In terms of an operation's `inputs` a, b and c.
enum code {
    // Of a and b, which are `bits` wide.
    CODE_ADD,
    CODE_SUBTRACT,
    CODE_MULTIPLY,
    CODE_DIVIDE,
    CODE_REMAINDER,
    CODE_SIGNED_DIVIDE,
    CODE_SIGNED_MODULO,
    CODE_SHIFT_LEFT,
    CODE_SHIFT_RIGHT,
    CODE_SIGNED_SHIFT_RIGHT,
    CODE_AND,
    CODE_OR,
    CODE_XOR,
    CODE_EQUAL,
    CODE_LESS,
    CODE_SIGNED_LESS,
    CODE_COUNT_BITS,  // of a
    CODE_HIGHEST_BIT, // of a, or -1

    CODE_SELECT,          // a ? b : c
    CODE_COPY,            // a
    CODE_ASSIGN,          // a, but lanes that are not active keep what they had
    CODE_GATHER,          // the cell numbered a, which is in the `variable`
    CODE_SCATTER,         // assigns b to that cell
    CODE_READ_PARAMETERS, // `bits` at byte a
    CODE_READ_PUSHED,     // likewise
    CODE_READ_TENSOR,     // likewise, but what it gives is made up
    CODE_READ_SHARED,     // likewise; the `variable` stands for that memory
    CODE_WRITE_SHARED,    // writes b there
    CODE_SHUFFLE,         // a, as lane b of the subgroup has it
    CODE_FIRST,           // a, as the subgroup's first active lane has it
    CODE_ACCESS,          // counts the `access` at address a, with lines b bytes apart
    CODE_JUMP,            // to the `target`
    CODE_JUMP_UNLESS,     // if a is zero
};

struct access {
    bool is_shared, is_store;
    int bytes; // for each lane, or in each line of a matrix
    int width; // of the pieces that those are moved in
    int lines; // of a cooperative matrix, which a subgroup moves together; else 0
};

struct cell_range {
    int first, count;
};

struct operation {
    enum code code;
    int bits, result, inputs[3];
    int construct; // the innermost that holds it
    union {
        struct cell_range variable;
        struct access access;
        int target; // a label until the routine is pruned, and then an operation
    };
};

struct cell {
    bool is_constant;
    uint64_t value; // at the start
};

// A construct is a loop, a selection or a call. Lanes that jump to a label stay in its construct,
// or have just ended it.
struct label {
    int position, construct;
};

struct routine {
    int threads, subgroup_size, shared_bytes;
    int operation_count, cell_count, label_count, construct_count;
    struct operation *operations;
    struct cell *cells;
    struct label *labels;
    int *outer_constructs; // of each construct; that of the first, the whole shader, is itself
};

struct routine_options {
    int subgroup_size;
    bool follows_data; // tensors then hold made-up numbers, on which addresses may depend
};

// Fails on any instruction that it does not know.
vke_status routine_from_spirv(struct arena *arena, const uint32_t *spirv, size_t bytes,
                              struct routine_options options, struct routine *routine);
// Drops all that no access depends on, and so all arithmetic on tensors' data, with its branches.
vke_status routine_prune(struct arena *arena, struct routine *routine);
