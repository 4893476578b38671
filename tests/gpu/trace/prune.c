#include "tests/gpu/trace/routine.h"

// What an access is known to depend on.
struct needs {
    bool *operations, *cells, *constructs;
};

static bool is_jump(const struct operation *operation)
{
    return operation->code == CODE_JUMP || operation->code == CODE_JUMP_UNLESS;
}

static bool is_needed(const struct routine *routine, const struct needs *needs,
                      const struct operation *operation)
{
    if (is_jump(operation))
        return needs->constructs[routine->labels[operation->target].construct];
    if (operation->code != CODE_SCATTER && operation->code != CODE_WRITE_SHARED)
        return operation->code == CODE_ACCESS || needs->cells[operation->result];
    for (int index = 0; index < operation->variable.count; index++)
        if (needs->cells[operation->variable.first + index])
            return true;
    return false;
}

static void note_needs(const struct routine *routine, const struct needs *needs,
                       const struct operation *operation)
{
    for (int input = 0; input < 3; input++)
        needs->cells[operation->inputs[input]] = true;
    if (operation->code == CODE_GATHER || operation->code == CODE_READ_SHARED)
        for (int index = 0; index < operation->variable.count; index++)
            needs->cells[operation->variable.first + index] = true;
    for (int construct = operation->construct; !needs->constructs[construct];
         construct = routine->outer_constructs[construct])
        needs->constructs[construct] = true;
}

// `kept_after` is room for how many operations remain from each one on.
static void close_gaps(struct routine *routine, const struct needs *needs, int *kept_after)
{
    int count = routine->operation_count;
    for (int index = count - 1; index >= 0; index--) {
        const struct operation *operation = &routine->operations[index];
        int target = is_jump(operation) ? routine->labels[operation->target].position : 0;
        bool goes_to_next = target > index && kept_after[target] == kept_after[index + 1];
        needs->operations[index] &= !goes_to_next;
        kept_after[index] = kept_after[index + 1] + needs->operations[index];
    }
    routine->operation_count = 0;
    for (int index = 0; index < count; index++) {
        struct operation operation = routine->operations[index];
        if (is_jump(&operation))
            operation.target =
                kept_after[0] - kept_after[routine->labels[operation.target].position];
        if (needs->operations[index])
            routine->operations[routine->operation_count++] = operation;
    }
}

vke_status routine_prune(struct arena *arena, struct routine *routine)
{
    struct needs needs;
    int *kept_after = NULL;
    TRY(ARENA_NEW(arena, needs.operations, routine->operation_count));
    TRY(ARENA_NEW(arena, needs.cells, routine->cell_count));
    TRY(ARENA_NEW(arena, needs.constructs, routine->construct_count));
    TRY(ARENA_NEW(arena, kept_after, routine->operation_count + 1));
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int index = routine->operation_count - 1; index >= 0; index--) {
            if (needs.operations[index] || !is_needed(routine, &needs, &routine->operations[index]))
                continue;
            needs.operations[index] = has_grown = true;
            note_needs(routine, &needs, &routine->operations[index]);
        }
    }
    close_gaps(routine, &needs, kept_after);
    return VKE_OK;
}
