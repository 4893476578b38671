// Plans under a memory limit, and ranges of their slices.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/einsum/plan_support.h"

#include <stdlib.h>
#include <string.h>

// No order avoids an intermediate of three of these labels.
#define CLIQUE "ij,jk,kl,li,ik,jl->"

static vke_tensor *run_range(vke_plan *plan, const struct plan_case *made, int64_t first,
                             int64_t count)
{
    vke_tensor *result = NULL;
    vke_run_params params = {sizeof params, first, count};
    MUST(vke_plan_run(plan, made->count, made->operands, &params, &result));
    return result;
}

// Runs whole, and as three ranges of which the last is empty.
static void expect_right_in_slices(const struct plan_case *made, vke_plan *plan, double tolerance)
{
    const vke_plan_info *info = vke_plan_get_info(plan);
    cr_assert_gt(info->slices, 1, "%s", made->spec);
    case_expect(made, run_range(plan, made, 0, 0), tolerance);
    int64_t first = (info->slices + 2) / 3;
    vke_tensor *total = run_range(plan, made, 0, first);
    for (int round = 0; round < 2; round++, first = info->slices) {
        vke_tensor *part = run_range(plan, made, first, 0);
        MUST(vke_einsum_into(info->combine_spec, OPERANDS(total, part), total));
        vke_tensor_release(part);
    }
    case_expect(made, total, tolerance);
    vke_plan_release(plan);
}

static void expect_right_when_sliced(const char *spec, const char *sizes, vke_dtype dtype,
                                     double tolerance)
{
    struct plan_case made = case_of(spec, sizes, dtype);
    expect_right_in_slices(&made, case_plan(&made, (vke_plan_params){.min_slices = 12}), tolerance);
    case_release(&made);
}

Test(slices, keep_the_measured_peak_under_the_limit)
{
    enum { LIMIT = 6000 };
    struct plan_case made = case_of(CLIQUE "i", "i=17 j=18 k=19 l=20", VKE_I32);
    vke_plan *whole = case_plan(&made, (vke_plan_params){0});
    vke_plan *plan = case_plan(&made, (vke_plan_params){.memory_limit = LIMIT});
    cr_expect(vke_plan_get_info(whole)->slices == 1 &&
              vke_plan_get_info(whole)->peak_memory > 4 * LIMIT);
    cr_expect_leq(vke_plan_get_info(plan)->peak_memory, LIMIT);
    uint64_t before = statistics_now().used_bytes;
    vke_tensor_release(run_range(plan, &made, 0, 0));
    cr_expect_leq((double)(statistics_now().peak_bytes - before),
                  vke_plan_get_info(plan)->peak_memory);
    expect_right_in_slices(&made, plan, 0);
    vke_plan_release(whole);
    case_release(&made);
}

Test(slices, combine_by_each_fold_that_can)
{
    const char *sizes = "i=3 j=4 k=5 l=2";
    expect_right_when_sliced(CLIQUE "; min(add(...))", sizes, VKE_F32, 0);
    expect_right_when_sliced(CLIQUE "l; max(add(...))", sizes, VKE_I32, 0);
    expect_right_when_sliced(CLIQUE "; logsumexp(add(...))", sizes, VKE_F32, 1e-5);
    expect_right_when_sliced(CLIQUE "; mean(multiply(...))", sizes, VKE_F32, 1e-5);
    expect_right_when_sliced("ij->; prod(1 + a / 8)", "i=4 j=6", VKE_F32, 1e-5);
}

Test(slices, take_diagonals_complex_numbers_and_halves)
{
    expect_right_when_sliced("iij,jk,ki->k", "i=5 j=6 k=3", VKE_C64, 0);
    expect_right_when_sliced("ij,jk->", "i=5 j=6 k=3", VKE_F16, 0);
}

Test(slices, leave_whole_what_the_formula_must_see_whole)
{
    expect_right_when_sliced("qd,kd,kv->qv; sum[k](softmax[k](sum[d](a * b) / sqrt(size(d))) * c)",
                             "q=9 k=7 d=4 v=3", VKE_F32, 1e-5);
    expect_right_when_sliced("ij->i; argmax(a)", "i=13 j=4", VKE_F32, 0);
}

// No label of the result can help, so only the inner reduction's make these fit.
Test(slices, finish_an_inner_reduction_once_its_tile_is_added_up)
{
    static const char *const specs[] = {CLIQUE "; abs(sum(multiply(...)))^2 / 0.1",
                                        CLIQUE "; let m = max(add(...)); maximum(-m, 1e-3) * m",
                                        CLIQUE "i; exp(-mean(multiply(...)))"};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        struct plan_case made =
            case_of(specs[index], "i=11 j=12 k=13 l=14", index == 0 ? VKE_C64 : VKE_F32);
        vke_plan_params params = {.memory_limit = 4000,
                                  .sliced_labels = (int[]){'i', 'k'},
                                  .slice_extents = (int64_t[]){2, 3},
                                  .sliced_label_count = index == 2 ? 2 : 0};
        vke_plan *plan = case_plan(&made, params);
        cr_expect_leq(vke_plan_get_info(plan)->peak_memory, 4000);
        expect_right_in_slices(&made, plan, 1e-5);
        case_release(&made);
    }
}

Test(slices, give_way_to_computing_again_where_no_label_can_be_sliced)
{
    enum { LIMIT = 100000 }; // the matrix has 160,800 bytes
    struct plan_case made =
        case_of("id,jd->; let s = sum[d]((a - b)^2); sum[i](max[j](s)) + 2 * sum[j](max[i](s))",
                "i=200 j=201 d=3", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.memory_limit = LIMIT});
    cr_expect_leq(vke_plan_get_info(plan)->peak_memory, LIMIT);
    vke_tensor *result = NULL;
    MUST(vke_plan_run(plan, made.count, made.operands, NULL, &result));
    case_expect(&made, result, 0);
    vke_plan_release(plan);
    case_release(&made);
}

Test(slices, see_the_positions_sizes_and_random_numbers_of_the_whole)
{
    static const char *const specs[] = {
        "ijk->i; sum(a * index(j) + size(k) * index(i))",
        "ijk->ik; sum[j](a + (uniform(5) < 0.5) * size(j))",
        "ijk->; sum(where(uniform[ki](6) < 0.5, a, index(k) - index(j)))"};
    vke_plan_params params = {.sliced_labels = (int[]){'i', 'j', 'k'},
                              .slice_extents = (int64_t[]){4, 1, 2},
                              .sliced_label_count = 3};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        struct plan_case made = case_of(specs[index], "i=13 j=4 k=3", VKE_F32);
        expect_right_in_slices(&made, case_plan(&made, params), 0);
        case_release(&made);
    }
}

Test(slices, may_be_ragged_many_and_given)
{
    struct plan_case made = case_of("ik,kj,j->i", "i=37 k=67 j=3", VKE_F32);
    vke_plan_params params = {.sliced_labels = (int[]){'i', 'k', 'j'},
                              .slice_extents = (int64_t[]){16, 3, 1},
                              .sliced_label_count = 3};
    vke_plan *plan = case_plan(&made, params);
    cr_expect_eq(vke_plan_get_info(plan)->slices, 3 * 23 * 3);
    expect_right_in_slices(&made, plan, 0);
    case_release(&made);
}

Test(slices, can_overwrite_an_operand_that_is_a_strided_view)
{
    struct plan_case made = case_of("ik,kj,jl->il", "i=6 j=6 k=6 l=6", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = 16});
    vke_tensor *target = NULL;
    MUST(vke_tensor_view(made.operands[1], 2, (int64_t[]){6, 6}, (int64_t[]){-1, 6}, 5, &target));
    element *expected = reference_einsum(made.spec, made.count, made.operands);
    MUST(vke_plan_run_into(plan, made.count, made.operands, NULL, target));
    expect_elements(made.spec, target, expected, 0);
    free(expected);
    vke_tensor_release(target);
    vke_plan_release(plan);
    case_release(&made);
}

static void shrink_heap(struct capabilities *capabilities)
{
    capabilities->heap_bytes = 8 << 20;
}

// Each of the 128^4 products is 1, and an intermediate of 128^3 would fill the heap.
Test(slices, happen_by_default_in_a_plain_einsum)
{
    test_device_narrow(shrink_heap);
    vke_tensor *ones = NULL, *result = NULL;
    MUST(vke_tensor_create(test_device(), VKE_I32, 2, (int64_t[]){128, 128}, &ones));
    MUST(vke_einsum_into("->ij; i=128; j=128; 1", 0, NULL, ones));
    MUST(vke_einsum(CLIQUE, OPERANDS(ones, ones, ones, ones, ones, ones), &result));
    expect_elements(CLIQUE, result, (element[]){1 << 28}, 0);
    cr_expect_leq(statistics_now().peak_bytes, (4 << 20) + 128 * 128 * 4 + 512);
    vke_tensor_release(ones);
    vke_tensor_release(result);
}

Test(slices, what_cannot_fit_is_refused_before_it_starts)
{
    struct plan_case made = case_of("i,j->ij", "i=100 j=100", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.memory_limit = 30000});
    vke_tensor *result = NULL;
    uint64_t dispatches = statistics_now().dispatches;
    cr_expect_eq(vke_plan_run(plan, made.count, made.operands, NULL, &result), VKE_ERROR_LIMIT);
    cr_expect(strstr(vke_last_error(), "memory limit of 30000") &&
                  strstr(vke_last_error(), "1e+04 multiply-adds"),
              "%s", vke_last_error());
    cr_expect(!result && statistics_now().dispatches == dispatches);
    vke_plan_release(plan);
    case_release(&made);
}

static void expect_refusal(const char *spec, const char *sizes, uint64_t limit, const char *subject)
{
    struct plan_case made = case_of(spec, sizes, VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.memory_limit = limit});
    cr_expect_eq(vke_plan_check(plan), VKE_ERROR_LIMIT);
    const char *figure = strstr(vke_last_error(), "at least ");
    cr_expect(strstr(vke_last_error(), subject) && figure &&
                  strtod(figure + strlen("at least "), NULL) > (double)limit,
              "%s", vke_last_error());
    vke_plan_release(plan);
    case_release(&made);
}

Test(slices, a_refusal_names_what_does_not_fit_with_a_figure_beyond_the_limit)
{
    expect_refusal("i,j->ij", "i=100 j=100", 39999, "the result alone");
    expect_refusal("ij,jk,k->; argmax[i](sum[jk](a * b * c))", "i=6400 j=64 k=64", 300,
                   "the scratch memory");
}

// The f32 target is twice the size of the result that was planned for.
Test(slices, a_plan_that_passes_its_check_runs_into_a_wider_target)
{
    struct plan_case made = case_of("ik,kj,jl->il", "i=40 j=9 k=8 l=50", VKE_F16);
    element *expected = reference_einsum(made.spec, made.count, made.operands);
    vke_tensor *target = NULL;
    MUST(vke_tensor_create(test_device(), VKE_F32, 2, (int64_t[]){40, 50}, &target));
    int passed = 0;
    for (uint64_t limit = 3584; limit < 10000; limit += 768) {
        vke_plan *plan = case_plan(&made, (vke_plan_params){.memory_limit = limit});
        vke_status checked = vke_plan_check(plan);
        cr_expect_eq(vke_plan_run_into(plan, made.count, made.operands, NULL, target), checked,
                     "within %d: %s", (int)limit, vke_last_error());
        if (checked == VKE_OK && ++passed)
            expect_elements(made.spec, target, expected, 0);
        vke_plan_release(plan);
    }
    cr_expect(passed >= 5 && passed < 9, "%d passed", passed);
    free(expected);
    vke_tensor_release(target);
    case_release(&made);
}

struct watcher {
    int calls;
    double last;
};

static bool stop_at_half(void *context, double fraction)
{
    struct watcher *watcher = context;
    cr_expect(fraction > watcher->last && fraction <= 1);
    watcher->last = fraction;
    watcher->calls++;
    return fraction < 0.5;
}

static void shorten_submits(struct capabilities *capabilities)
{
    capabilities->max_submit_cost = 1e5;
}

Test(slices, report_progress_and_can_be_cancelled)
{
    test_device_narrow(shorten_submits);
    struct plan_case made = case_of("ik,kj->ij", "i=8 j=8 k=8", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = 64});
    struct watcher watcher = {0};
    vke_run_params params = {sizeof params, .progress = stop_at_half, .progress_context = &watcher};
    vke_tensor *result = NULL;
    uint64_t before = statistics_now().used_bytes;
    cr_expect_eq(vke_plan_run(plan, made.count, made.operands, &params, &result),
                 VKE_ERROR_CANCELLED);
    cr_expect(!result && watcher.calls > 2 && watcher.last < 0.7);
    cr_expect_eq(statistics_now().used_bytes, before);
    case_expect(&made, run_range(plan, &made, 0, 0), 0);
    vke_plan_release(plan);
    case_release(&made);
}

Test(slices, give_the_reference_on_random_networks)
{
    uint64_t state = 3;
    for (int round = 0; round < 30; round++) {
        struct text spec = {0}, sizes = {0};
        unsigned used = 0;
        for (int label = 0; label < 5; label++)
            text_format(&sizes, "%c=%d ", 'i' + label,
                        1 + (int)random_below(&state, label ? 5 : 40));
        for (int64_t left = 2 + random_below(&state, 6); left > 0; left--) {
            for (int64_t rank = random_below(&state, 4); rank > 0; rank--) {
                int label = (int)random_below(&state, 5);
                used |= 1U << label;
                text_format(&spec, "%c", 'i' + label);
            }
            text_format(&spec, left > 1 ? "," : "->");
        }
        for (int label = 4; label >= 0; label--)
            if (used >> label & 1 && random_below(&state, 3) == 0)
                text_format(&spec, "%c", 'i' + label);
        struct plan_case made = case_of(spec.data, sizes.data, VKE_I32);
        vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = 2 + round});
        case_expect(&made, run_range(plan, &made, 0, 0), 0);
        vke_plan_release(plan);
        case_release(&made);
        text_free(&spec);
        text_free(&sizes);
    }
}
