// Slices that keep results for one another.
#include "runtime/numbers.h"
#include "tests/einsum/lattice.h"

// Runs the range, and counts its dispatches.
static uint64_t dispatches_of(vke_plan *plan, int count, vke_tensor *const operands[],
                              int64_t first, int64_t slices, vke_tensor **result)
{
    vke_run_params params = {sizeof params, first, slices};
    uint64_t before = statistics_now().dispatches;
    MUST(vke_plan_run(plan, count, operands, &params, result));
    return statistics_now().dispatches - before;
}

// (ab)c and (de)f, and then their product. Label i reaches neither ab nor def, and m not abc.
#define BRANCHES "jk,kl,ij,np,pq,mn,lq->"
#define BRANCH_SIZES "i=4 j=5 k=6 l=7 m=8 n=3 p=2 q=9"

Test(tables, spare_each_step_the_labels_that_do_not_reach_it)
{
    struct plan_case made = case_of(BRANCHES "im", BRANCH_SIZES, VKE_I32);
    vke_plan_params params = {.path = (int[]){0, 1, 0, 5, 0, 1, 0, 3, 0, 1, 0, 1},
                              .path_length = 6};
    vke_plan *whole = case_plan(&made, params);
    params.sliced_labels = (int[]){'i', 'm'};
    params.slice_extents = (int64_t[]){1, 1};
    params.sliced_label_count = 2;
    vke_plan *plan = case_plan(&made, params);
    const vke_plan_info *info = vke_plan_get_info(plan);
    cr_expect(info->slices == 32 && info->multiply_adds == vke_plan_get_info(whole)->multiply_adds,
              "%g", info->multiply_adds);
    for (int step = 0; step < info->step_count; step++)
        cr_expect_eq(vke_plan_get_step(plan, step)->multiply_adds,
                     vke_plan_get_step(whole, step)->multiply_adds);

    // Two steps run once, two for each i and one for each m. Each slice has the last and a store,
    // and each piece of two operands is staged.
    vke_tensor *result = NULL;
    cr_expect_leq(dispatches_of(plan, made.count, made.operands, 0, 0, &result),
                  2 + 2 * 4 + 8 + 2 * 32 + 4 + 8);
    case_expect(&made, result, 0);
    vke_plan_release(plan);
    vke_plan_release(whole);
    case_release(&made);
}

// The limits run from too little for any table to enough for all.
Test(tables, keep_within_the_limit_and_serve_any_range_of_unequal_slices)
{
    struct plan_case made =
        case_of("jk,kl,ij,np,pq,mn,lq,im->m", "i=5 j=5 k=3 l=7 m=7 n=3 p=2 q=4", VKE_I32);
    vke_plan_params params = {.sliced_labels = (int[]){'i', 'm', 'q'},
                              .slice_extents = (int64_t[]){2, 3, 1},
                              .sliced_label_count = 3};
    double most = 0, least = INFINITY;
    for (params.memory_limit = 2500; params.memory_limit < 40000; params.memory_limit *= 2) {
        vke_plan *plan = case_plan(&made, params);
        const vke_plan_info *info = vke_plan_get_info(plan);
        vke_tensor *total = NULL, *part = NULL;
        uint64_t before = statistics_now().used_bytes;
        if (vke_plan_check(plan) == VKE_OK) {
            dispatches_of(plan, made.count, made.operands, 0, 5, &total);
            cr_expect_leq(statistics_now().peak_bytes, before + params.memory_limit);
            for (int64_t first = 5; first < info->slices; first += 17) {
                dispatches_of(plan, made.count, made.operands, first,
                              smaller(17, info->slices - first), &part);
                MUST(vke_einsum_into(info->combine_spec, OPERANDS(total, part), total));
                vke_tensor_release(part);
            }
            case_expect(&made, total, 0);
            most = fmax(most, info->multiply_adds);
            least = fmin(least, info->multiply_adds);
        }
        vke_plan_release(plan);
    }
    cr_expect_lt(least, most);
    case_release(&made);
}

Test(tables, follow_positions_and_other_layouts)
{
    struct plan_case made = case_of("ij,jk,kl,lm->im; sum((a + index(k)) * b * (c + index(m)) * d)",
                                    "i=3 j=4 k=3 l=4 m=2", VKE_I32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = 24});
    vke_tensor *total = NULL, *part = NULL, *dense = made.operands[1];
    MUST(vke_tensor_view(dense, 2, (int64_t[]){4, 3}, (int64_t[]){0, 1}, 0, &made.operands[1]));
    dispatches_of(plan, made.count, made.operands, 0, 7, &total);
    // The same elements in the planned layout, whose slices must be numbered alike.
    vke_tensor_release(dense);
    MUST(vke_einsum("jk->jk", 1, &made.operands[1], &dense));
    vke_tensor_release(made.operands[1]);
    made.operands[1] = dense;
    dispatches_of(plan, made.count, made.operands, 7, 0, &part);
    MUST(vke_einsum_into("...,...->...; a + b", OPERANDS(total, part), total));
    case_expect(&made, total, 0);
    vke_tensor_release(part);
    vke_plan_release(plan);
    case_release(&made);
}

Test(tables, let_a_network_run_in_64_slices_without_nine_tenths_of_the_dispatches)
{
    static struct lattice lattice;
    vke_tensor *bond = tensor_of(VKE_F32, SHAPE(2, 2), (element[]){1, 0.5, 0.25, 1}),
               *result = NULL;
    vke_plan *plans[3]; // whole, sliced, and sliced along the whole's path
    uint64_t counts[3];
    element expected = lattice_sum(12, bond);
    lattice_build(12, bond, &lattice);
    for (int index = 0; index < 3; index++) {
        vke_plan_params params = {.min_slices = index > 0 ? 64 : 1};
        if (index == 2) {
            params.path = vke_plan_get_info(plans[0])->path;
            params.path_length = vke_plan_get_info(plans[0])->path_length;
        }
        plans[index] = lattice_plan(&lattice, params);
        cr_expect_eq(vke_plan_get_info(plans[index])->slices, params.min_slices);
        counts[index] = dispatches_of(plans[index], lattice.count, lattice.operands, 0, 0, &result);
        cr_expect_leq(counts[index], 64 * counts[0] / 10, "%d after %d", (int)counts[index],
                      (int)counts[0]);
        expect_elements("the lattice", result, &expected, 1e-5);
        vke_tensor_release(result);
    }
    for (int index = 0; index < 3; index++)
        vke_plan_release(plans[index]);
    vke_tensor_release(bond);
}

Test(tables, a_network_within_a_limit_is_right_and_no_worse_for_an_effort)
{
    enum { LIMIT = 40000 };
    static struct lattice lattice;
    vke_tensor *result = NULL, *bond = tensor_of(VKE_F32, SHAPE(3, 3),
                                                 (element[]){1, .5, .25, .25, 1, .5, .5, .5, 1});
    element expected = lattice_sum(9, bond);
    lattice_build(9, bond, &lattice);
    vke_plan *plan = lattice_plan(&lattice, (vke_plan_params){.memory_limit = LIMIT});
    const vke_plan_info *info = vke_plan_get_info(plan);
    cr_expect(info->slices > 1 && info->peak_memory <= LIMIT);
    uint64_t before = statistics_now().used_bytes;
    dispatches_of(plan, lattice.count, lattice.operands, 0, 0, &result);
    cr_expect_leq((double)(statistics_now().peak_bytes - before), info->peak_memory);
    expect_elements("the lattice", result, &expected, 1e-5);
    for (int tenths = 1; tenths <= 2; tenths++) {
        vke_plan *longer = lattice_plan(
            &lattice, (vke_plan_params){.memory_limit = LIMIT, .effort_seconds = 0.1 * tenths});
        cr_expect(vke_plan_check(longer) == VKE_OK &&
                  vke_plan_get_info(longer)->multiply_adds <= info->multiply_adds);
        vke_plan_release(longer);
    }
    vke_tensor_release(result);
    vke_tensor_release(bond);
    vke_plan_release(plan);
}
