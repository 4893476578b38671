#include "tests/gpu/trace/builder.h"

#include "tests/gpu/trace/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

static void *checked(void *memory)
{
    if (!memory) {
        (void)fputs("out of host memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *builder_allocate(struct builder *builder, int count, size_t item_bytes)
{
    return checked(arena_allocate(builder->arena, count, item_bytes));
}

void *builder_grow(struct builder *builder, void *items, int count, size_t item_bytes)
{
    return checked(arena_grow(builder->arena, items, count, item_bytes));
}

struct cell_range add_cells(struct builder *builder, int count)
{
    struct routine *routine = builder->routine;
    struct cell_range range = {routine->cell_count, count};
    while (routine->cell_count < range.first + count) {
        routine->cells =
            builder_grow(builder, routine->cells, routine->cell_count, sizeof *routine->cells);
        routine->cells[routine->cell_count++] = (struct cell){0};
    }
    return range;
}

int add_constant(struct builder *builder, uint64_t value)
{
    if (value == 0)
        return CELL_ZERO;
    int cell = add_cells(builder, 1).first;
    builder->routine->cells[cell] = (struct cell){true, value};
    return cell;
}

void add_operation(struct builder *builder, struct operation operation)
{
    struct routine *routine = builder->routine;
    operation.construct = builder->construct;
    routine->operations =
        builder_grow(builder, routine->operations, routine->operation_count, sizeof operation);
    routine->operations[routine->operation_count++] = operation;
}

int add_result(struct builder *builder, struct operation operation)
{
    if (operation.inputs[0] == CELL_DATA)
        return CELL_DATA;
    operation.result = add_cells(builder, 1).first;
    add_operation(builder, operation);
    return operation.result;
}

int add_arithmetic(struct builder *builder, enum code code, int bits, int left, int right)
{
    const struct cell *cells = builder->routine->cells;
    if (cells[left].is_constant && cells[right].is_constant)
        return add_constant(builder, calculate(code, bits, cells[left].value, cells[right].value));
    if ((code == CODE_ADD || code == CODE_OR) && (left == CELL_ZERO || right == CELL_ZERO))
        return left == CELL_ZERO ? right : left;
    if (right == CELL_DATA)
        return CELL_DATA;
    return add_result(builder, (struct operation){code, bits, .inputs = {left, right}});
}

int add_selection(struct builder *builder, int condition, int chosen, int otherwise)
{
    return add_result(builder,
                      (struct operation){CODE_SELECT, .inputs = {condition, chosen, otherwise}});
}

void add_assignment(struct builder *builder, int cell, int value)
{
    add_operation(builder, (struct operation){CODE_ASSIGN, .result = cell, .inputs = {value}});
}

int *define_result(struct builder *builder, const uint32_t *words)
{
    struct meaning *meaning = &builder->meanings[words[2]];
    meaning->type = words[1];
    meaning->cells =
        builder_allocate(builder, builder->module.types[words[1]].scalars, sizeof(int));
    return meaning->cells;
}
