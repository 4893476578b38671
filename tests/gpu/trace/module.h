// A SPIR-V module's instructions by id, and the layout of its types.
#pragma once

#include "runtime/arena.h"

#include <spirv/unified1/spirv.h>

// Of SPV_KHR_cooperative_matrix, which older headers lack.
enum {
    OP_TYPE_MATRIX = 4456,
    OP_MATRIX_LOAD,
    OP_MATRIX_STORE,
    OP_MATRIX_MULTIPLY_ADD,
    OP_MATRIX_LENGTH,
};

// A type is a series of scalars. A cooperative matrix counts as one, as it only ever holds data.
struct type {
    int scalars;
    int bits;                     // of a scalar or a pointer, or of each part of a vector or matrix
    int bytes, alignment, stride; // as decorated, or else by the rules of std430
    int length;                   // elements or members
    uint32_t element;             // or what a pointer points to
    const uint32_t *members;      // of a struct
    int *offsets;                 // of those, in bytes
};

struct module {
    const uint32_t *first, *end; // instruction
    uint32_t bound, entry;
    int threads;
    const uint32_t **definitions; // of types, constants, labels and functions
    struct type *types;
};

static inline uint32_t opcode_of(const uint32_t *instruction)
{
    return instruction[0] & SpvOpCodeMask;
}

static inline int length_of(const uint32_t *instruction)
{
    return (int)(instruction[0] >> SpvWordCountShift);
}

static inline const uint32_t *after(const uint32_t *instruction)
{
    return instruction + length_of(instruction);
}

// The module points into `spirv`, which must be valid.
vke_status module_read(struct arena *arena, const uint32_t *spirv, size_t bytes,
                       struct module *module);
// The operands of a decoration, or null.
const uint32_t *module_decoration(const struct module *module, uint32_t id, SpvDecoration which);

static inline int module_constant(const struct module *module, uint32_t id)
{
    return (int)module->definitions[id][3];
}

// An element or member of a type, and the scalars and bytes that come before it.
struct part_of_type {
    uint32_t type;
    int scalars, bytes;
};
struct part_of_type type_part(const struct module *module, uint32_t type, int index);
// The same for one of its scalars.
struct part_of_type type_scalar(const struct module *module, uint32_t type, int scalar);
