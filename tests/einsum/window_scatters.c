// Scatters without indices, which run as folds over strides and list no cells.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <stdio.h>

TestSuite(window_scatters, .fini = release_kept);

static bool lists_cells(const struct launch *launch)
{
    return step_has_order(launch->step);
}

static void expect_unlisted(const char *spec, int count, vke_tensor *const operands[])
{
    cr_expect_not(test_has_launch(lists_cells, spec, count, operands), "%s", spec);
    expect_like_reference(spec, count, operands, 0);
}

// The cells start before the first element or within them, and end within them or after the last.
Test(window_scatters, at_any_factors_and_ends)
{
    static const int factors[][2] = {{1, 1}, {1, -1}, {-1, 3}, {2, 1}, {3, -1}, {-4, 1}, {7, 1}};
    static const int constants[] = {-40, -3, 0, 2, 19}, sizes[] = {2, 9, 14, 47};
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(2, 6)), kept_whole(VKE_F32, SHAPE(5))};
    for (int index = 0; index < COUNT_OF(factors) * COUNT_OF(constants) * COUNT_OF(sizes);
         index++) {
        char spec[80];
        const int *own = factors[index % COUNT_OF(factors)];
        (void)snprintf(spec, sizeof spec, "ny,u->n[x=%d*y%+d*u%+d|drop]; x=%d", own[0], own[1],
                       constants[index % COUNT_OF(constants)], sizes[index % COUNT_OF(sizes)]);
        expect_unlisted(spec, 2, operands);
    }
}

Test(window_scatters, with_other_folds_and_more_brackets)
{
    vke_tensor *image = kept_whole(VKE_F32, SHAPE(3, 5, 4)),
               *filters = kept_whole(VKE_F32, SHAPE(3, 2, 3, 3));
    static const char *const specs[] = {
        "cyx,couv->o[i=2*y+u-1|drop][j=x-v+1|drop]; i=11; j=4",
        "cyx,couv->[j=2*x+v]c[i=y+2*u]; i=9; j=10; max(a * b + index(y))",
        "cyx,couv->[k=c+o][i=3*y][j=x+v]; k=4; i=14; j=6; min(a - b)",
    };
    for (int index = 0; index < COUNT_OF(specs); index++)
        expect_unlisted(specs[index], OPERANDS(image, filters));
    expect_like_reference("cyx->c[i=y+x]; i=9; mean(a)", OPERANDS(image), 1e-7);
}

Test(window_scatters, leave_a_fold_its_own_copy_of_a_label)
{
    vke_tensor *operand = kept_whole(VKE_F32, SHAPE(4, 2, 5));
    expect_unlisted("yux->[x=y+u]; sum(sum[x](a))", OPERANDS(operand));
    expect_unlisted("yux->u[x=y]; max(max[ux](a))", OPERANDS(operand));
}

Test(window_scatters, leave_the_rest_to_a_list)
{
    vke_tensor *matrix = kept_whole(VKE_F32, SHAPE(5, 4));
    static const char *const specs[] = {"yu->[i=2*y+3*u]; i=18", "yu->[i=y+u][j=y-u+3]; i=8; j=8",
                                        "yu->y[i=y+u]; i=8"};
    for (int index = 0; index < COUNT_OF(specs); index++)
        expect_like_reference(specs[index], OPERANDS(matrix), 0);
}

// A fold for the inside, and three launches for each of its four borders.
Test(window_scatters, store_only_the_borders_of_a_large_image)
{
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(331, 357)),
                              kept_whole(VKE_F32, SHAPE(3, 3))};
    const char *spec = "yx,uv->[i=y+u-1|drop][j=x+v-1|drop]; i=331; j=357";
    cr_expect_eq(test_count_launches(spec, 2, operands), 1 + 4 * 3);
    expect_unlisted(spec, 2, operands);
}

static void leave_little_memory(struct capabilities *capabilities)
{
    capabilities->heap_bytes = 256 * KIB;
}

Test(window_scatters, store_a_few_rows_or_cells_at_a_time)
{
    test_device_narrow(leave_little_memory);
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(3, 1001)), kept_whole(VKE_F32, SHAPE(7))};
    const char *spec = "ny,u->n[x=y+u]; x=1007";
    cr_expect_gt(test_count_launches(spec, 2, operands), 3);
    expect_unlisted(spec, 2, operands);
}
