// Batching, and what a repeated call costs.
#include "runtime/ring.h"
#include "tests/support/tensors.h"

static vke_device_statistics statistics(void)
{
    return device_statistics(test_device()->runtime);
}

Test(queue, a_thousand_additions_go_in_a_few_submits_and_are_waited_for_once)
{
    enum { ADDITIONS = 1000 };
    vke_tensor *total = tensor_of(VKE_F32, SHAPE(2), (element[]){0, 5});
    vke_tensor *step = tensor_of(VKE_F32, SHAPE(2), (element[]){1, 2});
    MUST(vke_device_wait(test_device()));
    vke_device_statistics before = statistics();
    for (int count = 0; count < ADDITIONS; count++)
        MUST(vke_einsum_into("i,i->i; a + b", OPERANDS(total, step), total));
    float values[2];
    MUST(vke_tensor_to_host(total, values, sizeof values));
    cr_expect(values[0] == ADDITIONS && values[1] == 5 + 2 * ADDITIONS);
    cr_expect_eq(statistics().dispatches - before.dispatches, ADDITIONS);
    cr_expect_leq(statistics().submits - before.submits, RING_BATCHES);
    cr_expect_eq(statistics().waits - before.waits, 1);
    vke_tensor_release(total);
    vke_tensor_release(step);
}

Test(queue, a_repeated_call_compiles_and_allocates_nothing)
{
    vke_tensor *matrix = tensor_of(VKE_F32, SHAPE(2, 2), (element[]){1, 1, 0, 1});
    vke_device_statistics first = {0};
    // Enough dispatches to go round the ring of batches.
    for (int call = 0; call < RING_BATCHES * BATCH_MAX_COMMANDS; call++) {
        vke_tensor *cube = NULL;
        MUST(vke_einsum("ij,jk,kl->il", OPERANDS(matrix, matrix, matrix), &cube));
        if (call % (RING_BATCHES * BATCH_MAX_COMMANDS - 1) == 0) {
            float values[4];
            MUST(vke_tensor_to_host(cube, values, sizeof values));
            cr_expect(values[0] == 1 && values[1] == 3 && values[2] == 0 && values[3] == 1);
        }
        vke_tensor_release(cube);
        if (call == 0)
            first = statistics();
    }
    vke_device_statistics last = statistics();
    cr_expect_eq(last.shaders_compiled, first.shaders_compiled);
    cr_expect_eq(last.pipelines_created, first.pipelines_created);
    cr_expect_eq(last.allocations, first.allocations);
    cr_expect_eq(last.peak_bytes, first.peak_bytes);
    vke_tensor_release(matrix);
}

Test(queue, work_outlives_the_eviction_of_its_plan_and_pipeline)
{
    vke_device *device = test_device();
    parts_of(device->runtime)->pipelines->weight_limit = 1;
    vke_tensor *number = tensor_of(VKE_F32, SCALAR, (element[]){3});
    MUST(vke_einsum_into("->; a * a", OPERANDS(number), number));
    size_t one_program = device->programs.weight;
    cr_assert_gt(one_program, 0);
    device->programs.weight_limit = one_program * 3 / 2;
    MUST(vke_einsum_into("->; a + a", OPERANDS(number), number));
    MUST(vke_einsum_into("->; -a", OPERANDS(number), number));
    cr_expect_leq(device->programs.weight, device->programs.weight_limit);
    float value = 0;
    MUST(vke_tensor_to_host(number, &value, sizeof value));
    cr_expect_eq(value, -18);
    vke_tensor_release(number);
}

// The bits of `formula` choose its signs, so that all shaders weigh alike.
static void run_formula(vke_tensor *number, int formula)
{
    char spec[64] = "->; a";
    for (int bit = 0; bit < 5; bit++)
        memcpy(spec + strlen(spec), formula >> bit & 1 ? "-a" : "+a", 3);
    MUST(vke_einsum_into(spec, OPERANDS(number), number));
    MUST(vke_device_wait(test_device()));
}

Test(queue, pipelines_stay_within_their_bound_though_cached_programs_hold_them)
{
    enum { FORMULAS = 18, HOT = 1, PLANNED = 2 };
    struct cache *pipelines = parts_of(test_device()->runtime)->pipelines;
    vke_tensor *number = tensor_of(VKE_F32, SCALAR, (element[]){0});
    vke_plan *plan = NULL;
    vke_plan_params params = {sizeof params, "->; a+a-a+a+a+a", .operand_count = 1,
                              .operands = &number};
    MUST(vke_plan_create(test_device(), &params, &plan));
    uint64_t before = statistics().pipelines_created;
    MUST(vke_plan_run_into(plan, OPERANDS(number), NULL, number));
    pipelines->weight_limit = 14 * pipelines->weight; // beyond the latest calls, which are spared
    for (int formula = PLANNED + 1; formula <= FORMULAS; formula++) {
        run_formula(number, HOT);
        run_formula(number, formula);
        cr_expect_leq(pipelines->weight, pipelines->weight_limit);
    }
    run_formula(number, FORMULAS);
    run_formula(number, PLANNED);
    cr_expect_eq(statistics().pipelines_created - before, FORMULAS, "one in use was dropped");
    run_formula(number, PLANNED + 1);
    cr_expect_eq(statistics().pipelines_created - before, FORMULAS + 1, "the oldest was kept");
    vke_plan_release(plan);
    vke_tensor_release(number);
}
