// The state of translating SPIR-V into a routine, shared by the files that each take some of its
// instructions.
#pragma once

#include "tests/gpu/trace/module.h"
#include "tests/gpu/trace/routine.h"

// What an id stands for, in the call that is being inlined.
struct meaning {
    uint32_t type;
    int *cells; // one for each scalar; a pointer's holds a cell's number, or a byte's
    struct cell_range variable; // that a pointer points into, or that a phi's predecessors assign
    int label;
};

struct builder {
    struct arena *arena;
    struct module module;
    struct routine *routine;
    struct meaning *meanings;
    int subgroup_size;
    bool follows_data;
    int construct;             // the innermost that is open
    struct cell_range aliased; // stands for all blocks of shared memory
};

// These end the process when memory runs out.
void *builder_allocate(struct builder *builder, int count, size_t item_bytes);
void *builder_grow(struct builder *builder, void *items, int count, size_t item_bytes);

struct cell_range add_cells(struct builder *builder, int count);
int add_constant(struct builder *builder, uint64_t value);
void add_operation(struct builder *builder, struct operation operation);
// These return the result's cell, and add no operation where that is known already.
int add_result(struct builder *builder, struct operation operation);
int add_arithmetic(struct builder *builder, enum code code, int bits, int left, int right);
int add_selection(struct builder *builder, int condition, int chosen, int otherwise);
void add_assignment(struct builder *builder, int cell, int value);

// Gives an instruction's result its type and returns its cells, which are all CELL_DATA so far.
int *define_result(struct builder *builder, const uint32_t *words);

static inline const struct type *type_of(const struct builder *builder, uint32_t id)
{
    return &builder->module.types[builder->meanings[id].type];
}

// A scalar serves for any index.
static inline int cell_of(const struct builder *builder, uint32_t id, int index)
{
    return builder->meanings[id].cells[type_of(builder, id)->scalars > 1 ? index : 0];
}

// Each returns whether the instruction is one of those that it translates.
bool translate_value(struct builder *builder, const uint32_t *words);
bool translate_memory(struct builder *builder, const uint32_t *words);
