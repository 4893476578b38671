#include "tests/planner/planning.h"

#include "tests/support/letters.h"

#include <string.h>

vke_status try_planning_in(vke_dtype dtype, const char *spec, const char *sizes,
                           struct capabilities capabilities, const struct plan_options *options,
                           struct plan *plan)
{
    struct arena arena = {0};
    struct layout *layouts = NULL;
    struct bound_spec bound;
    int count = 0;
    MUST(letters_to_layouts(&arena, spec, sizes, dtype, &layouts, &count));
    MUST(letters_bind(&arena, spec, layouts, count, NULL, &bound));
    vke_status status = plan_create(&bound.problem, &capabilities,
                                    options ? options : &(struct plan_options){0}, plan);
    arena_free(&arena);
    return status;
}

vke_status try_planning(const char *spec, const char *sizes, struct capabilities capabilities,
                        const struct plan_options *options, struct plan *plan)
{
    return try_planning_in(VKE_F32, spec, sizes, capabilities, options, plan);
}

struct capabilities made_up(int device)
{
    return device == 0 ? made_up_gpu() : made_up_cpu(device == 1 ? LOADS_TEXEL : LOADS_UNIFORM);
}

struct plan plan_on(int device, const char *spec, const char *sizes)
{
    struct plan plan;
    MUST(try_planning(spec, sizes, made_up(device), NULL, &plan));
    return plan;
}

struct plan plan_of(const char *spec, const char *sizes)
{
    return plan_on(0, spec, sizes);
}

double count_elements(const char *spec, const char *sizes)
{
    double total = 0, term = 1;
    for (const char *letter = spec;; letter++) {
        if (*letter >= 'a') {
            term *= strtod(strchr(sizes, *letter) + 2, NULL);
        } else if (*letter != '>') {
            total += term;
            term = 1;
        }
        if (!*letter || *letter == ';')
            return total;
    }
}
