// How formulas become steps, and steps kernels.
#include "planner/steps/split.h"
#include "tests/planner/planning.h"

#include <string.h>

static int count_nodes(const struct schedule *schedule, enum node_kind kind,
                       enum function_id function)
{
    int count = 0;
    for (int index = 0; index < schedule->steps.count; index++)
        FOR_EACH_NODE(node, &schedule->steps.each[index].step)
            count += node->kind == kind && node->function == function;
    return count;
}

// Labels from 0 on are printed as a, b, c, ...
static void expect_step(const struct plan *plan, int index, const char *expected)
{
    struct text text = {0};
    struct label_names names = {{(int[]){'a', 'b', 'c', 'd', 'e', 'f'}, 6}};
    step_print(&plan->schedules[0].steps.each[index], names, &text);
    cr_expect_str_eq(text.data, expected);
    text_free(&text);
}

static const struct kernel *costliest_kernel(const struct schedule *schedule)
{
    const struct planned_launch *costliest = schedule->launches;
    for (int index = 0; index < schedule->launch_count; index++)
        if (schedule->launches[index].cost > costliest->cost)
            costliest = &schedule->launches[index];
    return costliest->kernel;
}

static bool have_same_shaders(const struct schedule *schedule, const struct schedule *other)
{
    bool are_same = schedule->shader_count == other->shader_count;
    for (int index = 0; are_same && index < schedule->shader_count; index++)
        are_same = strcmp(schedule->shaders[index].source, other->shaders[index].source) == 0;
    return are_same;
}

Test(normalising, drops_unit_axes_and_merges_contiguous_ones)
{
    struct node node = {.kind = NODE_OPERAND, .slot = 1};
    struct step_axis axes[] = {{3, {20, 40}}, {1, {7, 9}}, {4, {5, 5}}, {5, {1, 1}}};
    struct step step = {STEP_MAP, .finish = {&node, 1}, .tensor_count = 2, .axis_count = 4,
                        .axes = axes};
    step_normalise(&step);
    cr_assert_eq(step.axis_count, 2);
    const struct step_axis *merged = &step.axes[step.axes[0].extent == 3];
    cr_expect(merged->extent == 20 && merged->strides[0] == 1 && merged->strides[1] == 1);
}

Test(normalising, a_diagonal_is_one_axis_and_a_unit_label_none)
{
    struct plan plan = plan_of("iiu,uj->ij", "i=5 u=1 j=7");
    cr_assert_eq(plan.schedules[0].steps.count, 1);
    cr_expect_eq(plan.schedules[0].steps.each[0].step.kind, STEP_MAP);
    expect_step(&plan, 0, "a,b->ab");
    plan_free(&plan);
}

Test(normalising, contiguous_labels_plan_like_one)
{
    struct plan split = plan_of("abcd,cde->abe", "a=16 b=32 c=8 d=32 e=512");
    struct plan whole = plan_of("ik,kj->ij", "i=512 k=256 j=512");
    cr_expect(have_same_shaders(split.schedules, whole.schedules));
    cr_expect_eq(split.schedules[0].cost, whole.schedules[0].cost);
    plan_free(&split);
    plan_free(&whole);
}

Test(steps, have_a_kind_and_print_as_specs)
{
    struct plan plan =
        plan_of("abc,b->ab; softmax[b](sqrt(sum[c](a^2)) + b) * 2", "a=30 b=40 c=50");
    const struct listed_step *steps = plan.schedules[0].steps.each;
    cr_assert_eq(plan.schedules[0].steps.count, 2);
    cr_expect(steps[0].step.kind == STEP_FOLD && steps[1].step.kind == STEP_BROADCAST);
    expect_step(&plan, 0, "abc,b->ab; sqrt(sum(a * a)) + b");
    expect_step(&plan, 1, "ab->ab; softmax[b](a) * 2");
    plan_free(&plan);
}

Test(steps, count_their_work)
{
    static const struct {
        const char *spec;
        double multiply_adds;
    } cases[] = {
        // A label of one operand is folded first, where the fold distributes.
        {"ip,ij->j", 100 * 50 + 100 * 20},
        {"ip,ij->j; min(a + b)", 100 * 50 + 100 * 20},
        {"ip,ij->j; max(a * b)", 100 * 50 * 20},
        // A product is ordered wherever its sum stands.
        {"ij,jp,p->i", 20 * 50 + 100 * 20},
        {"ij,jp,p->i; tanh(sum(a * b * c)) + 1", 20 * 50 + 100 * 20},
        {"ij,jp,p->i; logsumexp(add(...))", 20 * 50 + 100 * 20},
        {"ij,jp,p->i; max(a + b + c)", 20 * 50 + 100 * 20},
        {"ij,jp,p->; max[i](abs(sum[jp](a * b * c)))", 20 * 50 + 100 * 20 + 100},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct plan plan = plan_of(cases[index].spec, "i=100 p=50 j=20");
        cr_expect_eq(plan.multiply_adds, cases[index].multiply_adds, "%s takes %g",
                     cases[index].spec, plan.multiply_adds);
        plan_free(&plan);
    }
}

Test(steps, fused_formulas_use_the_contract_template_and_store_no_third_axis)
{
    const char *specs[] = {"ik,kj->ij; min(a + b)", "ik,jk->ij; sqrt(sum((a - b)^2))",
                           "ik,kj,ij->ij; sum(a * b) + c"};
    struct capabilities devices[] = {made_up_gpu(), made_up_cpu(LOADS_TEXEL),
                                     made_up_cpu(LOADS_UNIFORM)};
    for (int spec = 0; spec < 3; spec++) {
        for (int device = 0; device < 3; device++) {
            struct plan plan;
            MUST(try_planning(specs[spec], "i=1024 j=1024 k=256", devices[device], NULL, &plan));
            const struct kernel *kernel = costliest_kernel(plan.schedules);
            cr_expect_eq(plan.schedules[0].steps.count, 1);
            cr_expect(kernel->family == FAMILY_CONTRACT &&
                          kernel->loads == devices[device].fast_loads,
                      "%s uses %s", specs[spec], kernel->name);
            cr_expect_leq(plan.peak_bytes, 2 * 1024 * 1024 * sizeof(float));
            plan_free(&plan);
        }
    }
}

Test(steps, tiles_keep_to_the_capabilities)
{
    struct capabilities small = made_up_gpu();
    small.max_workgroup_size = 64;
    struct plan plan;
    MUST(try_planning("ik,kj->ij", "i=2048 j=2048 k=512", small, NULL, &plan));
    for (int index = 0; index < plan.schedules[0].launch_count; index++)
        cr_expect_leq(plan.schedules[0].launches[index].tile->threads, 64);
    cr_expect_eq(costliest_kernel(plan.schedules)->family, FAMILY_CONTRACT);
    plan_free(&plan);
}

// Both have an intermediate whose fastest axis is the result's, and not one of the short folded
// ones.
Test(steps, an_intermediate_lies_as_its_product_and_its_reader_need)
{
    struct plan scaled = plan_of("nr,rms,nm->ns", "n=20000 r=16 s=16 m=10");
    struct plan batched = plan_of("eqi,eq,eqj->eij", "e=20000 q=27 i=8 j=8");
    const struct step *product = &scaled.schedules[0].steps.each[0].step,
                      *map = &batched.schedules[0].steps.each[0].step;
    for (const struct step_axis *axis = product->axes; axis < product->axes + product->axis_count;
         axis++)
        cr_expect_eq(axis->strides[0] == 1, axis->extent == 16 && !axis->is_folded);
    for (const struct step_axis *axis = map->axes; axis < map->axes + map->axis_count; axis++)
        cr_expect_eq(axis->strides[0], axis->extent == 8 ? 1 : axis->extent == 27 ? 8 : 8 * 27);
    plan_free(&scaled);
    plan_free(&batched);
}

Test(steps, a_repeated_subexpression_is_computed_once)
{
    struct plan plan = plan_of("ij->j; sum((a - mean(a)) * (a - mean(a)))", "i=300 j=400");
    cr_expect_eq(count_nodes(plan.schedules, NODE_TOTAL, FUNCTION_NONE), 2);
    cr_expect_eq(count_nodes(plan.schedules, NODE_FUNCTION, FUNCTION_SUBTRACT), 1);
    plan_free(&plan);
    plan = plan_of("ij->ij; exp(a) / (1 + exp(a))", "i=300 j=400");
    cr_expect_eq(count_nodes(plan.schedules, NODE_FUNCTION, FUNCTION_EXP), 1);
    plan_free(&plan);
}

// The product is stored to make the last step fit, after the sum that shares it was measured.
Test(steps, a_value_stored_late_does_not_overfill_an_earlier_step)
{
    struct plan plan =
        plan_of("i,i,i,i,i,i,i,i,i,i->i; exp(a*b*c*d*e*f*g + a + b + c + d + e + f + g) - "
                "(a*b*c*d*e*f*g + h * i * j)",
                "i=10");
    for (int index = 0; index < plan.schedules[0].steps.count; index++)
        cr_expect_leq(plan.schedules[0].steps.each[index].step.tensor_count, STEP_MAX_TENSORS);
    plan_free(&plan);
}

Test(steps, new_sizes_and_constants_give_the_same_shaders)
{
    struct plan first = plan_of("ik,kj->ij; 2.5 * sum(a * b) + 1", "i=2048 j=2048 k=256");
    struct plan second = plan_of("mn,np->mp; 7 * sum(a * b) + 0.125", "m=2176 p=2304 n=320");
    cr_expect(have_same_shaders(first.schedules, second.schedules));
    plan_free(&first);
    plan_free(&second);
}

Test(steps, an_intermediate_has_the_labels_that_its_reader_folds_together_and_in_its_order)
{
    struct plan_options options = {.order.path = (int[]){0, 1, 0, 1}, .order.path_length = 2};
    struct plan plan;
    MUST(try_planning("abk,kcd,cae->bde", "a=4 b=5 c=6 d=7 e=3 k=8", made_up_gpu(), &options,
                      &plan));
    expect_step(&plan, 0, "abf,fcd->cabd");
    plan_free(&plan);
}

Test(steps, a_chain_reuses_its_scratch_memory)
{
    const char *sizes = "a=64 b=64 c=64 d=64 e=64 f=64 g=64 h=64 i=64 j=64 k=64 l=64 m=64";
    struct plan plan = plan_of("ab,bc,cd,de,ef,fg,gh,hi,ij,jk,kl,lm->am", sizes);
    cr_expect_eq(plan.schedules[0].steps.count, 11);
    cr_expect_leq(plan.peak_bytes, 7 * 64 * 64 * sizeof(float));
    cr_expect_leq(plan.schedules[0].shader_count, 2);
    plan_free(&plan);
}

Test(limits, too_much_work_is_refused_with_its_cost_unless_the_limit_is_raised)
{
    const char *spec = "ij,jk,kl,li,ik,jl->", *sizes = "i=100 j=100 k=100 l=100";
    struct plan plan;
    cr_expect_eq(
        try_planning(spec, sizes, made_up_gpu(), &(struct plan_options){.limits.work = 1e7}, &plan),
        VKE_ERROR_LIMIT);
    cr_expect(strstr(vke_last_error(), "e+08 multiply-adds"), "%s", vke_last_error());
    plan_free(&plan);
    MUST(try_planning(spec, sizes, made_up_gpu(), &(struct plan_options){.limits.work = 1e9},
                      &plan));
    plan_free(&plan);
    cr_expect_eq(try_planning("i,j,k->; max(a * b * c)", "i=300000 j=300000 k=300000",
                              made_up_gpu(), NULL, &plan),
                 VKE_ERROR_LIMIT);
    cr_expect(strstr(vke_last_error(), "2.7e+16 multiply-adds, beyond the limit of 1e+16"));
    plan_free(&plan);
}

Test(limits, the_default_memory_limit_is_half_the_heap)
{
    struct plan plan = plan_of("ij,jk,kl,li,ik,jl->", "i=2000 j=2000 k=2000 l=2000");
    cr_expect_gt(plan.slicing.slices, 1);
    cr_expect_leq(plan.peak_bytes, (double)made_up_gpu().heap_bytes / 2 + 256);
    cr_expect_leq(plan.multiply_adds, 1.1 * 16e12);
    plan_free(&plan);
}
