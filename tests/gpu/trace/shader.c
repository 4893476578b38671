#include "tests/gpu/trace/shader.h"

#include "runtime/compiler.h"

#include <stdlib.h>

static vke_status translate(struct arena *arena, struct arena *passing, const uint32_t *spirv,
                            size_t bytes, struct routine_options options, struct routine *routine)
{
    struct routine made;
    TRY(routine_from_spirv(passing, spirv, bytes, options, &made));
    TRY(routine_prune(passing, &made));
    *routine = (struct routine){made.threads, made.subgroup_size, made.shared_bytes,
                                made.operation_count, made.cell_count};
    TRY(ARENA_COPY(arena, routine->operations, made.operations, made.operation_count));
    return ARENA_COPY(arena, routine->cells, made.cells, made.cell_count);
}

vke_status routine_from_glsl(struct arena *arena, const char *source,
                             struct routine_options options, struct routine *routine)
{
    void *spirv = NULL;
    size_t bytes = 0;
    struct arena passing = {0};
    TRY(compile_glsl(source, &spirv, &bytes));
    vke_status status = translate(arena, &passing, spirv, bytes, options, routine);
    arena_free(&passing);
    free(spirv);
    return status;
}
