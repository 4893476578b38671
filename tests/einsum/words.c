// What the vectors cannot say of words and names: how plans and views treat them.
#include "einsum/tensor.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <stdlib.h>
#include <string.h>

TestSuite(spec_words, .fini = release_kept);

static vke_plan *plan_of(vke_plan_params params, int count, vke_tensor *const operands[])
{
    vke_plan *plan = NULL;
    params.struct_size = sizeof params;
    params.operand_count = count;
    params.operands = operands;
    MUST(vke_plan_create(test_device(), &params, &plan));
    return plan;
}

static void expect_step(const char *spec, vke_tensor *operand, const char *expected)
{
    vke_plan *plan = plan_of((vke_plan_params){.spec = spec}, 1, &operand);
    cr_expect_str_eq(vke_plan_get_step(plan, 0)->spec, expected);
    vke_plan_release(plan);
}

Test(spec_words, steps_are_shown_in_the_same_words)
{
    vke_tensor *cube = kept_counting(VKE_F32, SHAPE(2, 3, 4), 0);
    expect_step("{batch row column -> column batch}", cube, "{batch row column -> column batch}");
    expect_step("{batch row column -> batch row column}; softmax[row column](a)", cube,
                "{batch row column -> batch row column}; softmax[column row](a)");
    expect_step("{a ... 4 -> ... a}; max(a)", cube, "{a b c -> b a}; max(a)");
}

Test(spec_words, a_sliced_word_is_known_by_its_place_in_the_spec)
{
    const char *spec = "{row inner, inner column -> row column}";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(4, 8)), kept_whole(VKE_F32, SHAPE(8, 4))};
    int inner = (int)(strstr(spec, "inner") - spec);
    vke_plan *plan = plan_of((vke_plan_params){.spec = spec,
                                               .sliced_label_count = 1,
                                               .sliced_labels = &inner,
                                               .slice_extents = &(int64_t){4}},
                             2, operands);
    cr_expect_eq(vke_plan_get_info(plan)->slices, 2);
    cr_expect_eq(vke_plan_get_info(plan)->sliced_labels[0], inner);
    element *expected = reference_einsum("ik,kj->ij", 2, operands);
    expect_elements(spec, KEPT(vke_plan_run, plan, 2, operands, NULL), expected, 0);
    free(expected);
    vke_plan_release(plan);
}

Test(spec_words, patterns_give_views)
{
    vke_tensor *cube = kept_counting(VKE_F32, SHAPE(2, 3, 4), 0);
    vke_tensor *view = KEPT(vke_einsum_view, "{batch ... -> 5 batch () (...)}", cube);
    cr_expect_eq(view->storage, cube->storage);
    expect_shape(view, SHAPE(5, 2, 1, 12));
    cr_expect_arr_eq(vke_tensor_strides(view), ((int64_t[]){0, 12, 12, 1}), 4 * sizeof(int64_t));
}

Test(spec_words, a_name_is_computed_once)
{
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(4, 8)), kept_whole(VKE_F32, SHAPE(8, 4))};
    vke_plan *plan =
        plan_of((vke_plan_params){.spec = "ik,kj->ij; let p = sum(a * b); p * exp(p) + max[j](p)"},
                2, operands);
    // One product of 4 × 8 × 4, and then passes over its 4 × 4 elements.
    cr_expect_lt(vke_plan_get_info(plan)->multiply_adds, 2 * 4 * 8 * 4);
    vke_plan_release(plan);
}
