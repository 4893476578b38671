#include "tests/fuzz/inventions.h"

#include "einsum/shape.h"
#include "runtime/dtype.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"
#include "tests/support/profiles.h"

void invent_capabilities(struct choices *choices, struct capabilities *capabilities)
{
    // As lavapipe is. The rest narrows or varies this.
    *capabilities = made_up_cpu(choose(choices, 2) ? LOADS_UNIFORM : LOADS_TEXEL);
    capabilities->compute_units = 1 << choose(choices, 8);
    capabilities->max_loop_trips = 65535;
    capabilities->max_allocation_bytes = 2 * GIB - BUFFER_SLACK;
    capabilities->heap_bytes = 2 * GIB;
    int kind = choose(choices, 4);
    if (kind == 1 && capabilities->fast_loads == LOADS_UNIFORM) {
        capabilities->max_view_bytes = 128 * MIB;
        capabilities->scatters_slowly = capabilities->compute_units > 2;
        capabilities->own_cache_bytes = capabilities->scatters_slowly ? 0 : MIB;
        capabilities->followed_pages = capabilities->scatters_slowly ? 0 : 64;
    }
    if (kind < 2)
        return;
    capabilities->subgroup_size = 4 << choose(choices, 6);
    capabilities->max_loop_trips = INT32_MAX;
    capabilities->heap_bytes = 64 * GIB;
    capabilities->max_allocation_bytes = GIB << choose(choices, 6);
    if (choose(choices, 2) && capabilities->subgroup_size >= 32)
        capabilities->matrix = (struct matrix_shape){16, 16, 16};
    profile_named(kind == 2 ? "gpu" : "minimal")->narrow(capabilities);
}

// Mostly small; then around the sizes of tiles, and around each limit.
static int64_t invent_extent(struct choices *choices)
{
    int choice = choose(choices, 256);
    if (choice < 128)
        return (choice + 2) % 20;
    int64_t power = choice < 224 ? (int64_t)8 << choice % 12 : (int64_t)1 << (choice - 224) * 2;
    return power + choose(choices, 3) - 1;
}

void invent_extents(struct choices *choices, struct extents *extents)
{
    for (int index = 0; index < INVENTED_EXTENTS; index++)
        extents->of_name[index] = invent_extent(choices);
    for (int index = 0; index < INVENTED_EXTENTS; index++)
        extents->of_ellipsis[index] = index < 4 ? invent_extent(choices) : 1 + index % 2;
}

static int64_t extent_of(const struct extents *extents, const struct subscript *subscript)
{
    if (subscript->name == NAME_BRACKET)
        return extents->of_name[subscript->start % INVENTED_EXTENTS];
    int64_t extent = subscript->name < 0 ? 1 : extents->of_name[subscript->name % INVENTED_EXTENTS];
    for (int member = 1; member <= subscript->group_size; member++)
        extent =
            saturating_product(extent, extents->of_name[subscript[member].name % INVENTED_EXTENTS]);
    return extent;
}

void invent_shape(struct choices *choices, struct arena *arena, const struct extents *extents,
                  const struct term *term, struct layout *layout)
{
    int64_t *shape = NULL;
    int rank = 0;
    FUZZ_CHECK(ARENA_NEW(arena, shape, term->count + VKE_MAX_RANK) == VKE_OK);
    for (int index = 0; index < term->count; index += 1 + term->subscripts[index].group_size) {
        if (term->subscripts[index].name != NAME_ELLIPSIS) {
            shape[rank++] = extent_of(extents, &term->subscripts[index]);
            continue;
        }
        int choice = choose(choices, 256);
        for (int left = choice < 192 ? (choice + 1) % 4 : choice - 191; left > 0; left--)
            shape[rank++] = extents->of_ellipsis[(left - 1) % INVENTED_EXTENTS];
    }
    int slip = choose(choices, 32);
    if (rank > 0 && slip >= 28)
        shape[choose(choices, rank)] = slip == 31 ? invent_extent(choices) : 1;
    layout->rank = slip == 27 ? rank / 2 : rank;
    layout->shape = shape;
}

bool invent_strides(struct choices *choices, struct arena *arena, bool may_broadcast,
                    int64_t max_bytes, struct layout *layout)
{
    int64_t *strides = NULL, span = 1;
    FUZZ_CHECK(ARENA_NEW(arena, strides, layout->rank) == VKE_OK);
    layout->strides = strides;
    if (shape_check(layout->rank, layout->shape) != VKE_OK)
        return false;
    if (shape_size(layout->rank, layout->shape) == 0)
        return true;

    int bytes = dtype_facts[layout->dtype].bytes, style = choose(choices, 8);
    layout->misalignment = style == 7 ? choose(choices, BINDING_ALIGNMENT / bytes) : 0;
    for (int place = 0; place < layout->rank; place++) {
        static const int factors[] = {1, 1, 1, -1, 2, -3, 1000, 0};
        int axis = style % 2 ? place : layout->rank - 1 - place;
        int factor = style < 4 ? 1 : factors[choose(choices, COUNT_OF(factors) - !may_broadcast)];
        strides[axis] = span * factor;
        span = larger(span, saturating_product(magnitude(strides[axis]), layout->shape[axis]));
        if (span > max_bytes / bytes)
            return false;
    }
    return true;
}
