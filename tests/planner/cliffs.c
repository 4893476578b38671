// Real work stays on the tuned kernels and within its memory, however it is spelled.
#include "runtime/numbers.h"
#include "tests/planner/planning.h"
#include "tests/planner/specs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void expect_frugal(const char *spec, const char *sizes, bool is_one_step)
{
    for (int device = 0; device < DEVICES; device++) {
        struct plan plan = plan_on(device, spec, sizes);
        double allowed = fmax(32.0 * MIB, 2 * sizeof(float) * count_elements(spec, sizes));
        cr_expect_leq(plan.scratch_bytes, allowed, "%s at %s on device %d takes %g bytes of %g",
                      spec, sizes, device, plan.scratch_bytes, allowed);
        cr_expect(!is_one_step || (plan.slicing.slices == 1 && plan.schedules[0].steps.count == 1),
                  "%s at %s on device %d is not one step", spec, sizes, device);
        plan_free(&plan);
    }
}

Test(cliffs, nested_folds_are_one_step_and_never_store_their_matrix)
{
    const char *tokens = "h=2 q=65536 k=65536 d=64 v=64", *pairs = "i=200000 j=200000 d=3";
    expect_frugal(ATTEND(SCORES), tokens, true);
    expect_frugal(ATTEND("where(index(k) <= index(q), " SCORES ", -inf)"), tokens, true);
    expect_frugal(ATTEND(SCORES " + where(index(k) <= index(q), 0, -inf)"), tokens, true);
    expect_frugal("id,jd,j->i; sum[j](exp(-" DISTANCE ") * c)", pairs, true);
    expect_frugal("id,jd->i; argmin[j](" DISTANCE ")", pairs, true);
    expect_frugal("id,jd->i; logsumexp[j](-" DISTANCE ")", "i=200000 j=200000 d=300", true);
    expect_frugal("id,jd->; mean[ij](exp(-" DISTANCE "))", pairs, true);
    expect_frugal("id,jd,j->id; sum[j](c * (b - a) / (" DISTANCE " + 0.1)^1.5)", pairs, true);
}

Test(cliffs, a_softmax_that_is_spelled_out_nests_too)
{
    const char *tokens = "h=2 q=65536 k=65536 d=64 v=64";
    expect_frugal(SHIFTED(SCORES) "sum[k](c * e) / sum[k](e)", tokens, true);
    expect_frugal(SHIFTED(SCORES) "sum[k](c * e / sum[k](e))", tokens, true);
    expect_frugal(HEADS "sum[k](exp(" SCORES " - logsumexp[k](" SCORES ")) * c)", tokens, true);
    expect_frugal(HEADS "sum[k](exp(logsoftmax[k](" SCORES ")) * c)", tokens, true);
}

Test(cliffs, a_matrix_that_is_folded_both_ways_is_computed_again)
{
    const char *pairs = "i=200000 j=200000 d=3", *features = "i=200000 j=200000 d=64";
    expect_frugal("id,jd->; let s = " DISTANCE "; mean[i](min[j](s)) + mean[j](min[i](s))", pairs,
                  false);
    expect_frugal("id,jd->; let s = " SCORES
                  "; mean[i](logsumexp[j](s)) + mean[j](logsumexp[i](s))",
                  features, false);
    expect_frugal("id,jd->i; let s = exp(-" DISTANCE "); sum[j](s) / sum[ij](s)", pairs, false);
}

Test(cliffs, a_deep_matrix_that_is_folded_both_ways_is_computed_once)
{
    const char *spec = "id,jd->i; let s = exp(" SCORES "); sum[j](s) / sum[ij](s)",
               *sizes = "i=8192 j=8192 d=256";
    struct plan plan = plan_of(spec, sizes);
    expect_frugal(spec, sizes, false);
    cr_expect_leq(plan.multiply_adds, 1.01 * 8192 * 8192 * 256);
    plan_free(&plan);
}

Test(cliffs, a_shallow_matrix_that_two_folds_read_is_nested_in_each_though_it_would_fit)
{
    const char *spec = "id,jd,j->i; let w = exp(-" DISTANCE "); sum[j](w * c) / sum[j](w)";
    struct plan shallow = plan_of(spec, "i=2000 j=2000 d=3"),
                deep = plan_of(spec, "i=2000 j=2000 d=64");
    cr_expect_eq(shallow.schedules[0].steps.largest_intermediate, 2000);
    cr_expect_eq(deep.schedules[0].steps.largest_intermediate, 2000 * 2000);
    plan_free(&shallow);
    plan_free(&deep);
}

// Slices of j would each have the whole result, and adding those up takes three times its memory.
Test(cliffs, a_matrix_is_held_in_blocks_where_its_slices_would_not_fit)
{
    expect_frugal("id,jd,jv->iv; sum[j](softmax[i](" DISTANCE ") * c)", "i=50000 j=2600 d=6 v=88",
                  false);
}

Test(cliffs, the_blocks_of_two_inner_folds_share_the_memory)
{
    expect_frugal(
        "id,jd,jv->iv; sum[j](softmax[j](sum[d](minimum(a, b)) / sum[d](maximum(a, b))) * c)",
        "i=30000 j=30000 d=64 v=64", true);
}

Test(cliffs, a_matrix_is_stored_once_if_the_limits_ask_for_that)
{
    const char *spec = "id,jd->i; let s = " SCORES "; sum[j](softmax[ij](s))";
    const double pairs = 4096.0 * 4096, depth = 64;
    const struct plan_limits limits[] = {{.memory = 1e9}, {.work = 1.5 * pairs * depth}};
    for (int index = 0; index < COUNT_OF(limits); index++) {
        struct plan plan;
        MUST(try_planning(spec, "i=4096 j=4096 d=64", made_up_gpu(),
                          &(struct plan_options){.limits = limits[index]}, &plan));
        cr_expect_geq(plan.scratch_bytes, pairs * sizeof(float));
        cr_expect_leq(plan.multiply_adds, 1.5 * pairs * depth);
        plan_free(&plan);
    }
}

// Both sweeps make it with the same shaders.
Test(cliffs, a_matrix_whose_copies_could_be_told_apart_is_held_in_blocks)
{
    static const char *const specs[] = {"id,jd->; let s = " SCORES "; sum[ij](s == max[ij](s))",
                                        "id,jd->; let s = " SCORES
                                        "; sum[ij](softmax[i](s) * softmax[j](s))",
                                        "id,jd->i; let s = " SCORES "; sum[j](softmax[ij](s))"};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        expect_frugal(specs[index], "i=200000 j=200000 d=8", false);
        struct plan plan = plan_of(specs[index], "i=200000 j=200000 d=8");
        const struct schedule *schedule = plan.schedules;
        const struct planned_launch *making[64];
        int count = 0;
        for (int launch = 0; launch < schedule->launch_count && count < COUNT_OF(making); launch++)
            if (schedule->launches[launch].step == 0)
                making[count++] = &schedule->launches[launch];
        cr_assert(schedule->steps.order.sweep_count == 2 && count > 0, "%s", specs[index]);
        for (int launch = 0; launch < count / 2; launch++)
            cr_expect_eq(making[launch]->shader, making[launch + count / 2]->shader);
        plan_free(&plan);
    }
}

Test(cliffs, a_weighted_sum_of_differences_reads_whole_runs)
{
    for (int device = 0; device < DEVICES; device++) {
        for (int is_short = 0; is_short < 2; is_short++) {
            const char *sizes = is_short ? "i=4096 j=4096 d=3" : "i=4096 j=4096 d=128";
            struct plan given = plan_on(device, "ij,id,jd->jd; sum(a * (b - c))", sizes),
                        turned = plan_on(device, "ij,di,dj->dj; sum(a * (b - c))", sizes);
            cr_expect_lt(given.cost, 1.3 * turned.cost, "%s on device %d", sizes, device);
            plan_free(&given);
            plan_free(&turned);
        }
    }
}

// On current lavapipe. Each case is a spec, its sizes and a kernel's name.
static void expect_first_kernels(const char *const cases[][3], int count)
{
    for (int index = 0; index < count; index++) {
        struct plan plan = plan_on(2, cases[index][0], cases[index][1]);
        cr_expect_str_eq(plan.schedules[0].launches[0].kernel->name, cases[index][2], "%s at %s",
                         cases[index][0], cases[index][1]);
        plan_free(&plan);
    }
}

// The lanes of one row would spend most of their time combining what they found.
Test(cliffs, lavapipe_folds_short_rows_side_by_side)
{
    static const char *const cases[][3] = {
        {"nc->n; var(a)", "n=400000 c=10", "columns_uniform"},
        {"nc->n; logsumexp(a)", "n=400000 c=10", "columns_uniform"},
        {"nc->nc; logsoftmax[c](a)", "n=400000 c=10", "columns_uniform"},
        {"nc->nc; softmax[c](a)", "n=400000 c=3", "columns_uniform"},
        {"nc->nc; logsoftmax[c](a)", "n=400000 c=20", "rows_together"},
        {"nc->nc; (a - mean[c](a)) / std[c](a)", "n=200000 c=32", "rows_together"},
        {"ni,n->i", "n=1000000 i=4", "rows_uniform"},
        {"nd,d->n", "n=1000000 d=10", "rows_together"},
        {"bij,bj->bi", "b=20000 i=20 j=20", "rows_together"},
        {"nc->nc; softmax[c](a)", "n=2000 c=32", "rows_uniform"}, // too few for a shader
    };
    expect_first_kernels(cases, COUNT_OF(cases));
}

Test(cliffs, lavapipe_maps_across_short_rows)
{
    static const char *const cases[][3] = {
        {"ij->ij; a * index(j)", "i=125000 j=8", "map_short_rows"},
        {"ij,j,j->ij; a * b + c", "i=1500000 j=2", "map_short_rows"},
        {"bijk->bjik", "b=4096 i=2 j=64 k=7", "map_short_rows"},
    };
    expect_first_kernels(cases, COUNT_OF(cases));
}

Test(cliffs, lavapipe_maps_tens_of_thousands_of_elements_in_vectors)
{
    static const char *const cases[][3] = {
        {"i,i->i; a + b", "i=32000", "map_uniform"},
        {"i,i->i; a + b", "i=4000", "map_scalar"}, // too few for a shader
    };
    expect_first_kernels(cases, COUNT_OF(cases));
}

Test(cliffs, lavapipe_has_kernels_for_batches_of_small_matrices)
{
    static const char *const cases[][3] = {
        {"bik,bkj->bij", "b=200000 i=3 k=3 j=3", "blocks_uniform"},
        {"ij,bj->bi", "b=1000000 i=4 j=4", "blocks_uniform"},
        {"bik,bkj->bij", "b=200 i=3 k=3 j=3", "columns_scalar"}, // too few for a shader
        {"bik,bkj->bij", "b=20000 i=16 k=16 j=16", "contract_uniform"},
        {"ikb,bk->bi", "b=200000 i=7 k=3", "columns_uniform"}, // or each `b` would need a shader
        {"bik,bjk->bij", "b=20000 i=4 k=64 j=4", "contract_dots"},
        {"bik,bjk->bij", "b=500 i=20 k=256 j=20", "contract_dots"},
    };
    expect_first_kernels(cases, COUNT_OF(cases));
}

Test(cliffs, a_matrix_by_a_few_vectors_is_dot_products_however_those_lie)
{
    static const char *const specs[] = {"ik,jk->ij", "ik,kj->ij", "kj,ik->ji"};
    static const vke_dtype dtypes[] = {VKE_F32, VKE_F16, VKE_BF16};
    for (int index = 0; index < COUNT_OF(specs) * COUNT_OF(dtypes); index++) {
        struct plan plan;
        const char *spec = specs[index / COUNT_OF(dtypes)];
        MUST(try_planning_in(dtypes[index % COUNT_OF(dtypes)], spec, "i=6000 k=1024 j=3",
                             made_up_cpu(LOADS_UNIFORM), NULL, &plan));
        const struct schedule *schedule = plan.schedules;
        cr_expect_str_eq(schedule->launches[schedule->launch_count - 1].kernel->name,
                         "contract_dots", "case %d", index);
        plan_free(&plan);
    }
}

static int count_launches_of_blocks(const char *sizes)
{
    struct plan plan = plan_on(2, "zab,zbc,zcd,zde,zef,zfg,zgh,zhi,zij,zjk,zkl->zal", sizes);
    int count = 0;
    for (int index = 0; index < plan.schedules[0].launch_count; index++)
        count += plan.schedules[0].launches[index].kernel->family == FAMILY_BLOCKS;
    plan_free(&plan);
    return count;
}

Test(cliffs, among_many_steps_a_shader_for_one_shape_must_pay_for_itself)
{
    cr_expect_eq(
        count_launches_of_blocks("z=99999 a=3 b=4 c=3 d=5 e=3 f=2 g=4 h=3 i=5 j=4 k=3 l=4"), 0);
    cr_expect_eq(
        count_launches_of_blocks("z=4000000 a=3 b=3 c=3 d=3 e=3 f=3 g=3 h=3 i=3 j=3 k=3 l=3"), 10);
}

Test(cliffs, lavapipe_maps_rows_of_any_length_in_whole_vectors)
{
    static const char *const cases[][3] = {
        {"nc,c->nc; a + b", "n=1000001 c=3", "map_short_rows"},
        {"ij,kl->ikjl", "i=50 j=50 k=45 l=45", "map_short_rows"},
        {"cn->nc", "n=1000000 c=3", "map_short_rows"},
        {"bcn->bnc", "b=64 c=17 n=2752", "map_short_rows"},
        {"nc,c->nc; a + b", "n=2001 c=2001", "map_long_rows"},
        {"nc,c->nc; a + b", "n=1000 c=45", "map_uniform"}, // too few for a shader
        // Its columns would push one another out of the cache.
        {"bcn->bnc", "b=49 c=32 n=1024", "permute_uniform"},
        {"ijab,jiab,ijba,jiba->ijab; a - b - c + d", "i=20 j=20 a=80 b=80", "map_short_rows"},
    };
    expect_first_kernels(cases, COUNT_OF(cases));
}

Test(cliffs, a_root_that_is_spelled_as_a_power_costs_about_as_much)
{
    static const char *const spellings[] = {"id,jd->i; sum[j](" DISTANCE "^0.5)",
                                            "id,jd->i; sum[j](" DISTANCE "^(-1 / 2))"};
    const char *sizes = "i=10000 j=10000 d=3";
    for (int device = 0; device < DEVICES; device++) {
        struct plan root = plan_on(device, "id,jd->i; sum[j](1 / sqrt(" DISTANCE "))", sizes);
        for (int index = 0; index < COUNT_OF(spellings); index++) {
            struct plan power = plan_on(device, spellings[index], sizes);
            cr_expect_lt(power.cost, 1.5 * root.cost, "%s on device %d", spellings[index], device);
            plan_free(&power);
        }
        plan_free(&root);
    }
}

Test(cliffs, other_spellings_are_sliced_to_the_same_memory)
{
    expect_frugal("id,jd,j->i; sum[j](exp(-" DISTANCE ") * c) / sum[j](exp(-" DISTANCE "))",
                  "i=200000 j=200000 d=3", false);
    expect_frugal(HEADS "sum[k](exp(" SCORES " - max[k](" SCORES ")) * c)",
                  "h=2 q=65536 k=65536 d=64 v=64", false);
    expect_frugal("ixy,jxy->i; min[j](sum[xy](abs(a - b)))", "i=50000 j=50000 x=8 y=8", false);
    expect_frugal(
        "td,fd,fd,ef->te; sum[f](sum[d](a * b) / (1 + exp(-sum[d](a * b))) * sum[d](a * c) * d)",
        "t=65536 f=4096 d=128 e=128", false);
}

Test(cliffs, a_gpu_runs_attention_and_kernel_sums_without_scratch_memory)
{
    struct plan attention = plan_of(ATTEND(SCORES), "h=16 q=4096 k=4096 d=128 v=128");
    struct plan sums =
        plan_of("id,jd,j->i; sum[j](exp(-" DISTANCE ") * c)", "i=100000 j=10000 d=3");
    cr_expect_str_eq(attention.schedules[0].launches[0].kernel->name, "nested_shared");
    cr_expect_str_eq(sums.schedules[0].launches[0].kernel->name, "nested_vector");
    cr_expect_eq(attention.scratch_bytes + sums.scratch_bytes, 0);
    plan_free(&attention);
    plan_free(&sums);
}

// Among the fastest axes they would scatter each of the product's tiles.
Test(cliffs, heads_within_tokens_are_the_slowest_axis_of_their_scores)
{
    struct plan plan = plan_of("qhd,khd->hqk; softmax[k](sum[d](a * b) / 8)", "h=8 q=70 k=90 d=64");
    const struct step *scores = &plan.schedules[0].steps.each[0].step;
    const struct step_axis *heads = scores->axes;
    while (heads->extent != 8)
        heads++;
    cr_expect_gt(scores->tensors[0].temporary, 0);
    cr_expect_eq(heads->strides[0], 70 * 90);
    plan_free(&plan);
}

Test(cliffs, scales_of_blocks_go_to_the_operands_of_a_large_product)
{
    struct plan plan =
        plan_of("tgk,fgk,fg,tg->tf; sum[g](sum[k](a * b) * c * d)", "t=512 g=16 k=64 f=1024");
    const struct step_list *steps = &plan.schedules[0].steps;
    const struct step *product = &steps->each[steps->count - 1].step;
    cr_expect(product->kind == STEP_FOLD && step_size(product, true) == 16 * 64);
    plan_free(&plan);
}

// The maximum folds it, but as the fastest axis it would scatter each of the product's tiles.
Test(cliffs, a_batch_of_a_nested_product_is_the_slowest_axis_of_its_values)
{
    struct plan plan = plan_on(2, "tgk,fgk->tf; max[g](sum[k](a * b))", "t=256 g=16 k=64 f=512");
    const struct schedule *schedule = plan.schedules;
    cr_expect_not_null(
        strstr(schedule->launches[schedule->launch_count - 1].kernel->name, "columns"));
    plan_free(&plan);
}

Test(cliffs, a_large_operand_that_lies_across_two_others_is_turned_first)
{
    static const char *const cases[][3] = {
        {"ij,ji,ij->i; sum(c * (a - b)^2)", "i=2048 j=2048", "permute_uniform"}};
    expect_first_kernels(cases, COUNT_OF(cases));
}

Test(cliffs, a_long_variance_down_few_columns_loads_them_in_runs)
{
    static const char *const cases[][3] = {
        {"ikl->il; var(a)", "i=50 k=8192 l=9", "columns_uniform"}};
    expect_first_kernels(cases, COUNT_OF(cases));
}

Test(cliffs, a_product_of_several_factors_stores_none_of_its_parts)
{
    static const char *const specs[] = {"ij,ij,ij,ij->i", "ij,ij,ij,ij,ij,ij->ij", "ij,j,j,i->ij",
                                        "ij,ij,ij,j,i->j"};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        struct plan plan = plan_of(specs[index], "i=2048 j=1024");
        cr_expect_lt(plan.scratch_bytes, MIB, "%s", specs[index]);
        plan_free(&plan);
    }
}

static void expect_work(const char *spec, const char *sizes, double multiply_adds)
{
    struct plan plan = plan_of(spec, sizes);
    cr_expect_eq(plan.multiply_adds, multiply_adds, "%s takes %g", spec, plan.multiply_adds);
    plan_free(&plan);
}

static void expect_contraction_kernels(const char *spec, const char *sizes, int count)
{
    for (int device = 0; device < DEVICES; device++) {
        struct plan plan = plan_on(device, spec, sizes);
        int found = 0;
        for (int index = 0; index < plan.schedules[0].launch_count; index++)
            found += plan.schedules[0].launches[index].kernel->family == FAMILY_CONTRACT &&
                     !plan.schedules[0].launches[index].is_packing;
        cr_expect_eq(found, count, "%s on device %d has %d", spec, device, found);
        plan_free(&plan);
    }
}

Test(cliffs, a_sum_of_products_is_several_products)
{
    const char *sizes = "i=1024 j=1024 k=512";
    expect_contraction_kernels("ik,kj,ik,kj->ij; sum(a * b + c * d)", sizes, 2);
    expect_contraction_kernels("ik,kj,ik,kj,k->ij; mean(-(a * b - c * d + e) / 2)", sizes, 2);
    expect_contraction_kernels("ik,jk,k->ij; sum(c * (a - b)^2)", sizes, 1);
    expect_contraction_kernels("ik,jk,jk->ij; sum(((a - b) / c)^2 + 2 * log(c) + 1.8)", sizes, 1);
    expect_contraction_kernels("ik,jk,jk,ik->ij; sum(d * (a - b)^2 / c)", sizes, 1);
    expect_contraction_kernels("ik,jk->ij; sum((a - b)^2 * index(k))", sizes, 1);
    expect_work("ik,kj,ij->ij; sum((a * b - c) * (a * b - c))", sizes, 1024.0 * 1024 * 512);
    expect_work("k,k,k,k->; sum(a * b + c * d)", sizes, 512);
}

// Neither can be multiplied out, as that would cancel.
Test(cliffs, an_operand_that_lacks_the_depth_keeps_the_contraction_kernel)
{
    static const char *const specs[] = {"ij,id,jd->id; sum[j](a * (b - c))",
                                        "ji,jd,id->id; sum[j](a * (b - c)^2)"};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        for (int device = 0; device < DEVICES; device++) {
            struct plan plan = plan_on(device, specs[index], "i=4096 j=2048 d=256");
            cr_expect_eq(plan.schedules[0].launches[0].kernel->family, FAMILY_CONTRACT, "%s on %d",
                         specs[index], device);
            plan_free(&plan);
        }
    }
}

Test(cliffs, current_lavapipe_maps_an_operand_once_and_in_blocks)
{
    const char *spec = "ik,kj->ij; sum(clip(a, -1, 1) * b)", *sizes = "i=1000000 k=256 j=64";
    for (int device = 0; device < DEVICES; device++) {
        struct plan plan = plan_on(device, spec, sizes);
        cr_expect_eq(plan.schedules[0].launches[0].kernel->family == FAMILY_MAP, device == 2);
        cr_expect(device != 2 || plan.scratch_bytes <= 33.0 * MIB, "%g", plan.scratch_bytes);
        plan_free(&plan);
    }
}

Test(cliffs, attention_that_is_taken_apart_is_two_contractions)
{
    struct plan plan = plan_on(1, "qd,kd,kv,qv->qv; sum[k](softmax[k](sum[d](a * b)) * c) + d",
                               "q=1024 k=1024 d=256 v=256");
    const struct schedule *schedule = plan.schedules;
    cr_expect_eq(schedule->launches[schedule->launch_count - 1].kernel->family, FAMILY_CONTRACT);
    plan_free(&plan);
}

Test(cliffs, nested_sums_are_one_network)
{
    const char *sizes = "i=100 j=100 k=100 l=100";
    expect_work("ij,jk,k->i; sum[k](sum[j](a * b) * c)", sizes, 2e4);
    expect_work("ij,jk,k->i; min[k](min[j](a + b) + c)", sizes, 2e4);
    expect_work("ij,jk,kl,l->i; mean[l](sum[k](mean[j](a * b) * c) * d)", sizes, 3e4);
}

Test(cliffs, a_bias_between_two_sums_leaves_them_one_network_and_a_residual_does_not)
{
    const char *sizes = "i=100 j=100 k=100";
    expect_work("ij,jk,k,k->i; sum[k]((sum[j](a * b) + d) * c)", sizes, 2e4 + 100);
    expect_work("ij,jk,k,ik->i; sum[k]((sum[j](a * b) - d) * c)", sizes, 1e6 + 1e4);
    expect_work("ij,jk,k->i; let s = sum[j](a * b); sum[k]((s - max[k](s)) * c)", sizes, 1e6 + 2e4);
}

// It may have been written for the formula as it stands, or have come from a plan.
Test(cliffs, a_path_holds_with_or_without_the_algebra)
{
    const struct {
        const char *spec;
        int length, path[4];
        double multiply_adds;
    } cases[] = {
        {"ij,jk,ij,jk->ik; sum(a * b + c * d)", 0, {0}, 1e6},
        {"ij,jk,ij,jk->ik; sum(a * b + c * d)", 2, {0, 1, 0, 1}, 2e6},
        {"ij,jk,k->i; sum[k](sum[j](a * b) * c)", 2, {0, 1, 0, 1}, 1.01e6},
        {"ij,jk,k->i; sum[k](sum[j](a * b) * c)", 2, {1, 2, 0, 1}, 2e4},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        struct plan plan;
        struct plan_options options = {
            .order = {.path = cases[index].path, .path_length = cases[index].length}};
        MUST(try_planning(cases[index].spec, "i=100 j=100 k=100", made_up_gpu(), &options, &plan));
        cr_expect_eq(plan.multiply_adds, cases[index].multiply_adds, "case %d takes %g", index,
                     plan.multiply_adds);
        plan_free(&plan);
    }
}

Test(cliffs, a_layer_norm_is_one_launch)
{
    for (int device = 0; device < DEVICES; device++) {
        struct plan plan = plan_on(
            device,
            "td,d,d->td; (a - mean[d](a)) / sqrt(mean[d]((a - mean[d](a))^2) + 1e-5) * b + c",
            "t=4096 d=8192");
        cr_expect_eq(plan.schedules[0].launch_count, 1, "on device %d", device);
        plan_free(&plan);
    }
}

Test(cliffs, a_norm_down_long_columns_takes_its_mean_and_variance_in_one_pass)
{
    struct plan plan = plan_of("nc->nc; (a - mean[n](a)) / std[n](a)", "n=100000 c=64");
    const struct step_list *steps = &plan.schedules[0].steps;
    int passes = 0;
    for (const struct listed_step *listed = steps->each; listed < steps->each + steps->count;
         listed++)
        passes += listed->step.inner_count + step_folds(&listed->step);
    cr_expect_eq(passes, 1);
    plan_free(&plan);
}

// Each step along the depth is to another page, and a prefetcher follows only so many.
Test(cliffs, a_tall_matrix_by_its_transpose_goes_in_pieces)
{
    struct plan plan = plan_on(2, "ni,nj->ij", "n=8192 i=64 j=64");
    cr_expect_eq(plan.schedules[0].launches[plan.schedules[0].launch_count - 1].kernel->family,
                 FAMILY_REDUCE);
    plan_free(&plan);
}

Test(cliffs, few_rows_by_a_large_matrix_go_through_it_in_pieces)
{
    struct plan large = plan_on(2, "td,df->tf", "t=8 d=4096 f=4096");
    struct plan cached = plan_on(2, "td,df->tf", "t=8 d=1024 f=1024");
    cr_expect_geq(large.scratch_bytes, 8.0 * 4096 * sizeof(float) * 4096 / 64);
    cr_expect_lt(cached.scratch_bytes, 8.0 * 1024 * sizeof(float) * 1024 / 64);
    plan_free(&large);
    plan_free(&cached);
}

static vke_status note_first_row(void *context, const struct launch *launch,
                                 const struct planned_launch *planned)
{
    (void)planned;
    int64_t *length = context;
    if (*length == 0)
        *length = launch->groups[0].axes[0].extent;
    return VKE_OK;
}

Test(cliffs, a_cpu_folds_down_three_columns_in_whole_vectors)
{
    for (int device = 1; device < DEVICES; device++) {
        int64_t length = 0;
        struct plan_options options = {.kernels = {.observe = note_first_row, .context = &length}};
        struct plan plan;
        MUST(try_planning("bij->bj", "b=4 i=1000001 j=3", made_up(device), &options, &plan));
        cr_expect_eq(length, 48, "device %d", device);
        plan_free(&plan);
    }
}

Test(cliffs, pairs_of_narrow_matrices_keep_no_rows_apart)
{
    expect_frugal("aij,bij->abj; var(a - b)", "a=1000 b=1000 i=1024 j=3", true);
    expect_frugal("aij,bij->abj; logsumexp(sin(a - b))", "a=1000 b=1000 i=512 j=7", true);
}
