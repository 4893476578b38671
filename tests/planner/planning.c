#include "tests/planner/planning.h"

#include "einsum/shape.h"
#include "einsum/spec/bind.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OPERANDS = 32, MAX_RANK = 8 };

vke_status try_planning(const char *spec, const char *sizes, struct capabilities capabilities,
                        const struct plan_options *options, struct strategy *strategy)
{
    int64_t shapes[MAX_OPERANDS][MAX_RANK], strides[MAX_OPERANDS][MAX_RANK];
    struct layout layouts[MAX_OPERANDS];
    int count = 0;
    for (const char *letter = spec; count == 0 || *letter == ','; count++) {
        int rank = 0;
        for (letter += count > 0; *letter != ',' && *letter != '-'; letter++)
            shapes[count][rank++] = strtoll(strchr(sizes, *letter) + 2, NULL, 10);
        shape_row_major_strides(rank, shapes[count], strides[count]);
        layouts[count] = (struct layout){VKE_F32, rank, shapes[count], strides[count]};
    }
    struct arena arena = {0};
    struct spec parsed;
    struct bound_spec bound;
    MUST(spec_parse(&arena, spec, count, &parsed));
    MUST(spec_bind(&arena, &parsed, &(struct request){layouts}, &bound));
    vke_status status = strategy_create(&bound.problem, &capabilities,
                                        options ? options : &(struct plan_options){0}, strategy);
    arena_free(&arena);
    return status;
}

struct strategy plan_of(const char *spec, const char *sizes)
{
    struct strategy strategy;
    MUST(try_planning(spec, sizes, made_up_gpu(), NULL, &strategy));
    return strategy;
}
