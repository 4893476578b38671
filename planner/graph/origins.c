#include "planner/graph/origins.h"

#include "runtime/numbers.h"

static enum origin origin_of(const struct node *node, const enum origin *origins)
{
    if (node->kind != NODE_FUNCTION && node->kind != NODE_WHOLE_POWER)
        return node->kind == NODE_CONSTANT ? FROM_NUMBERS
               : node->kind == NODE_INDEX  ? FROM_POSITIONS
                                           : FROM_DATA;
    enum origin origin = FROM_NUMBERS;
    for (int place = 0; place < node->argument_count; place++)
        origin = (enum origin)larger(origin, origins[node->arguments[place]]);
    return origin == FROM_POSITIONS && function_compares(node->function) ? FROM_COMPARED_POSITIONS
                                                                         : origin;
}

vke_status find_origins(struct arena *arena, const struct formula *formula, enum origin **origins)
{
    TRY(ARENA_NEW(arena, *origins, formula->count));
    for (int index = 0; index < formula->count; index++)
        (*origins)[index] = origin_of(&formula->nodes[index], *origins);
    return VKE_OK;
}
