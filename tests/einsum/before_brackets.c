// What a bracket repeats is computed once for each element of its operand, and keeps its value.
#include "runtime/numbers.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/kept.h"

#include <math.h>
#include <stdio.h>

TestSuite(before_brackets, .fini = release_kept);

static void check(struct plan_case made, double most_work, int64_t min_slices, double tolerance)
{
    vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = min_slices});
    cr_expect_leq(vke_plan_get_info(plan)->multiply_adds, most_work, "%s takes %g", made.spec,
                  vke_plan_get_info(plan)->multiply_adds);
    vke_tensor *result = NULL;
    MUST(vke_plan_run(plan, made.count, made.operands, NULL, &result));
    case_expect(&made, result, tolerance);
    vke_plan_release(plan);
}

// Unfolded, the maximum alone would go through the 16 channels up to 15 times for each pixel.
Test(before_brackets, a_fold_under_a_window)
{
    static const char *const windows[] = {"[y+u-2|0][x+v-1|-1]", "[y-u+1|reflect][2*x+v|wrap]",
                                          "[19-y-u|clamp][x+2*v]"};
    for (int index = 0; index < COUNT_OF(windows); index++) {
        char spec[100];
        (void)snprintf(spec, sizeof spec, "c%s,uv,c->yx; sum[uv](max[c](a * c) * b)",
                       windows[index]);
        struct plan_case made = {spec,
                                 3,
                                 {kept_whole(VKE_F32, SHAPE(16, 20, 30)),
                                  kept_whole(VKE_F32, SHAPE(5, 3)),
                                  kept_whole(VKE_F32, SHAPE(16))}};
        check(made, 16 * 24 * 32 + 20 * 30 * 15, 0, 0);
        check(made, 2 * (16 * 24 * 32 + 20 * 30 * 15), 2, 0);
    }
}

Test(before_brackets, a_function_of_two_windows_that_move_alike)
{
    vke_tensor *line = kept_whole(VKE_F32, SHAPE(3000));
    check((struct plan_case){"[t+u|1],[t+u-1|wrap]->t; t=3000; u=12; sum(tanh(a - b))",
                             2,
                             {line, line}},
          3011 + 3000 * 12, 0, 1e-5);
}

// The position within the window, and a mean over it, differ for each read.
Test(before_brackets, what_varies_within_a_window_stays_there)
{
    static const char *const specs[] = {
        "c[t+u]->t; u=4; sum[u](max[c](a * index(u)))",
        "c[t+u]->t; u=4; sum[u](max[c](a - mean[u](a)))",
        "c[t+u]->t; u=4; sum[u](max[c](a - max[tu](a)))",
        "c[t+c+u]->t; u=4; sum[u](max[c](a))",
    };
    vke_tensor *lines = kept_whole(VKE_F32, SHAPE(5, 40));
    for (int index = 0; index < COUNT_OF(specs); index++)
        expect_like_reference(specs[index], 1, &lines, 0);
}

Test(before_brackets, a_product_of_gathered_rows)
{
    enum { ROWS = 7, PICKS = 1200, DEPTH = 32, WIDTH = 8 };
    vke_tensor *rows = kept_whole(VKE_F32, SHAPE(ROWS, DEPTH)),
               *weights = kept_whole(VKE_F32, SHAPE(DEPTH, WIDTH)),
               *picks = kept_whole(VKE_I64, SHAPE(PICKS));
    static const char *const specs[] = {
        "[@c]d,df,e->ef",
        "[@c-1|wrap]d,df,e->ef; sum[d](a * b) + index(e)",
        "[@c]d,df,e->e; let s = sum[d](a * b); sum[f](s == max[f](s))",
    };
    for (int index = 0; index < COUNT_OF(specs); index++)
        check((struct plan_case){specs[index], 3, {rows, weights, picks}}, 2 * PICKS * WIDTH, 0, 0);
    expect_like_reference("[@c|2]d,df,e->ef", OPERANDS(rows, weights, picks), 0);
}

// The imaginary part is -0, which puts it below the cut.
Test(before_brackets, a_look_up_keeps_the_signs_of_zeros)
{
    vke_tensor *operands[] = {kept_full(VKE_C64, SHAPE(4, 64), -1),
                              kept_full(VKE_I32, SHAPE(50), 0), kept_full(VKE_F32, SHAPE(50), 1)};
    const char *spec = "[@b]d,e,e->; max(angle(where(c > 0, -exp(a), c)))";
    expect_elements(spec, KEPT(vke_einsum, spec, 3, operands), (element[]){-M_PI}, 1e-6);
}
