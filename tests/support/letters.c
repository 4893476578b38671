#include "tests/support/letters.h"

#include "einsum/shape.h"

#include <stdlib.h>
#include <string.h>

vke_status letters_to_layouts(struct arena *arena, const char *spec, const char *sizes,
                              vke_dtype dtype, struct layout **layouts, int *count)
{
    *layouts = NULL;
    *count = 0;
    for (const char *letter = spec; *count == 0 || *letter++ == ',';) {
        int rank = (int)strcspn(letter, ",-");
        int64_t *shape = NULL, *strides = NULL;
        TRY(ARENA_NEW(arena, shape, rank));
        TRY(ARENA_NEW(arena, strides, rank));
        for (int axis = 0; axis < rank; axis++)
            shape[axis] = strtoll(strchr(sizes, *letter++) + 2, NULL, 10);
        shape_row_major_strides(rank, shape, strides);
        TRY(ARENA_GROW(arena, *layouts, *count));
        (*layouts)[(*count)++] = (struct layout){dtype, rank, shape, strides};
    }
    return VKE_OK;
}

vke_status letters_bind(struct arena *arena, const char *spec, const struct layout *layouts,
                        int count, const struct layout *target, struct bound_spec *bound)
{
    struct spec parsed;
    TRY(spec_parse(arena, spec, count, &parsed));
    return spec_bind(arena, &parsed, &(struct request){layouts, target}, bound);
}
