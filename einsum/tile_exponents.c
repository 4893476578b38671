#include "einsum/tile_exponents.h"

#include "einsum/inner.h"
#include "runtime/numbers.h"

// A tile of zeros must not set the exponent, so it is given this one.
#define LOWEST "-1073741824"

vke_status exponents_create(struct run *run, vke_device *device, int levels, int64_t tiles,
                            struct tile_exponents *exponents)
{
    exponents->run = run;
    for (int level = 0; level < levels; level++)
        TRY(run_note_scratch(
            run, tensor_allocate(device, VKE_I32, 0, NULL, &exponents->of_levels[level])));
    return run_note_scratch(run, tensor_allocate(device, VKE_I32, 1, &tiles, &exponents->of_tiles));
}

void exponents_release(struct tile_exponents *exponents)
{
    for (int level = 0; level < COUNT_OF(exponents->of_levels); level++)
        vke_tensor_release(exponents->of_levels[level]);
    vke_tensor_release(exponents->of_tiles);
}

vke_status exponents_note(const struct tile_exponents *exponents, int level, int64_t tile,
                          vke_tensor *mantissa)
{
    vke_tensor *noted = NULL;
    TRY(vke_tensor_view(exponents->of_tiles, 0, NULL, NULL, tile, &noted));
    vke_status status = run_inner(exponents->run, "...->; any(a)", 1, &mantissa, noted);
    if (status == VKE_OK)
        status = run_inner(exponents->run, ",->; where(a, b, " LOWEST ")", 2,
                           (vke_tensor *[]){noted, exponents->of_levels[level]}, noted);
    vke_tensor_release(noted);
    return status;
}

vke_status exponents_settle(const struct tile_exponents *exponents, vke_tensor *exponent)
{
    vke_tensor *all = exponents->of_tiles;
    TRY(run_inner(exponents->run, "i->; where(max(a) > " LOWEST ", max(a), 0)", 1, &all, exponent));
    return run_inner(exponents->run, "i,->i; a - b", 2, (vke_tensor *[]){all, exponent}, all);
}

vke_status exponents_rescale(const struct tile_exponents *exponents, int64_t tile,
                             vke_tensor *mantissa)
{
    vke_tensor *noted = NULL;
    TRY(vke_tensor_view(exponents->of_tiles, 0, NULL, NULL, tile, &noted));
    vke_status status = run_inner(exponents->run, "...,->...; a * 2^real(b)", 2,
                                  (vke_tensor *[]){mantissa, noted}, mantissa);
    vke_tensor_release(noted);
    return status;
}
