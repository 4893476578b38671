// Plans as objects: creating, inspecting and running them.
#include "einsum/program.h"
#include "runtime/parts.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void expect_run_right(vke_plan *plan, const struct plan_case *made)
{
    vke_tensor *result = NULL;
    MUST(vke_plan_run(plan, made->count, made->operands, NULL, &result));
    case_expect(made, result, 0);
}

Test(plans, explain_themselves_and_take_their_path_back)
{
    struct plan_case made = case_of("ij,jk,kl->il", "i=10 j=20 k=30 l=2", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){0});
    const vke_plan_info *info = vke_plan_get_info(plan);
    cr_assert(info->path_length == 2 && info->step_count == 2 && info->rank == 2);
    cr_expect_arr_eq(info->path, ((int[]){1, 2, 0, 1}), 4 * sizeof(int));
    cr_expect(info->multiply_adds == 1600 && info->largest_intermediate == 40 && info->slices == 1);
    const vke_plan_step *step = vke_plan_get_step(plan, 0);
    cr_expect_str_eq(step->spec, "jk,kl->jl");
    cr_expect(step->multiply_adds == 1200 && strstr(step->source, "void main") && *step->kernel);
    cr_expect_null(vke_plan_get_step(plan, 2));
    cr_expect_eq(statistics_now().pipelines_created, 0);

    vke_plan *again = case_plan(&made, (vke_plan_params){.path = info->path, .path_length = 2});
    vke_plan *worse =
        case_plan(&made, (vke_plan_params){.path = (int[]){0, 1, 0, 1}, .path_length = 2});
    cr_expect_eq(vke_plan_get_info(again)->multiply_adds, 1600);
    cr_expect_eq(vke_plan_get_info(worse)->multiply_adds, 6600);
    expect_run_right(plan, &made);
    expect_run_right(worse, &made);
    vke_plan_release(plan);
    vke_plan_release(again);
    vke_plan_release(worse);
    case_release(&made);
}

Test(plans, take_a_path_for_a_spelled_softmax_as_it_is_written)
{
    struct plan_case made =
        case_of("ij,j->ij; exp(a + b - logsumexp[j](a + b))", "i=3 j=5", VKE_F32);
    for (int length = 0; length < 2; length++) {
        vke_plan *plan =
            case_plan(&made, (vke_plan_params){.path = (int[]){0, 1}, .path_length = length});
        vke_tensor *result = NULL;
        cr_expect_eq(vke_plan_get_info(plan)->path_length, length);
        MUST(vke_plan_run(plan, made.count, made.operands, NULL, &result));
        case_expect(&made, result, 1e-6);
        vke_plan_release(plan);
    }
    case_release(&made);
}

Test(plans, name_the_labels_that_a_step_folds_and_keeps)
{
    static const char *const specs[][2] = {
        {"ij->ij; softmax[j](a)", "ij->ij; softmax[j](a)"},
        {"ijk->ijk; a / sqrt(sum[ik](a^2))", "ijk->ijk; a / sqrt(sum[ik](a * a))"},
    };
    for (size_t index = 0; index < sizeof specs / sizeof *specs; index++) {
        struct plan_case made = case_of(specs[index][0], "i=3 j=4 k=5", VKE_F32);
        vke_plan *plan = case_plan(&made, (vke_plan_params){0});
        cr_expect_str_eq(vke_plan_get_step(plan, 0)->spec, specs[index][1]);
        vke_plan_release(plan);
        case_release(&made);
    }
}

Test(plans, stay_right_on_other_strides_alignments_and_overlaps)
{
    struct plan_case made = case_of("ij,jk,kl->il", "i=8 j=8 k=8 l=8", VKE_F32);
    struct plan_case memory = case_of("i->i", "i=200", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){0});
    static const int64_t views[][3] = {{8, 1, 1}, {1, 8, 0}, {0, 1, 3}, {-16, 2, 150}, {8, 1, 64}};
    for (size_t index = 0; index < sizeof views / sizeof *views; index++) {
        vke_tensor_release(made.operands[index % 3]);
        MUST(vke_tensor_view(memory.operands[0], 2, (int64_t[]){8, 8}, views[index],
                             views[index][2], &made.operands[index % 3]));
        expect_run_right(plan, &made);
    }
    element *expected = reference_einsum(made.spec, made.count, made.operands);
    MUST(vke_plan_run_into(plan, made.count, made.operands, NULL, made.operands[1]));
    expect_elements(made.spec, made.operands[1], expected, 0);
    free(expected);
    vke_plan_release(plan);
    case_release(&made);
    case_release(&memory);
}

Test(plans, come_from_integer_labels_shapes_and_a_formula)
{
    struct plan_case made =
        case_of("ij,jk,kl,lm->mi; min(add(...))", "i=3 j=4 k=5 l=6 m=2", VKE_F32);
    vke_plan_params params = {sizeof params,
                              .labels = (const int *[]){(int[]){7, 0}, (int[]){0, 2000000000},
                                                        (int[]){2000000000, 3}, (int[]){3, 1}},
                              .output_labels = (int[]){1, 7},
                              .output_rank = 2,
                              .formula = "min(add(...))",
                              .operand_count = 4,
                              .ranks = (int[]){2, 2, 2, 2},
                              .shapes = (const int64_t *[]){(int64_t[]){3, 4}, (int64_t[]){4, 5},
                                                            (int64_t[]){5, 6}, (int64_t[]){6, 2}},
                              .dtype = VKE_F32};
    vke_plan *plan = NULL;
    MUST(vke_plan_create(test_device(), &params, &plan));
    cr_expect_eq(vke_plan_get_info(plan)->multiply_adds, 60 + 40 + 24);
    cr_expect_str_eq(vke_plan_get_step(plan, 0)->spec, "ab,bc->ac; min(a + b)");
    expect_run_right(plan, &made);
    vke_plan_release(plan);
    params.ranks = (int[]){2, 2, 2, 1};
    EXPECT_REFUSED(vke_plan_create(test_device(), &params, &plan), VKE_ERROR_SPEC, "label 1");
    case_release(&made);
}

Test(plans, need_no_operands_and_take_empty_axes)
{
    vke_plan *plan = NULL;
    vke_tensor *result = NULL;
    vke_plan_params params = {sizeof params, "->i; i=3; 2 * index(i)", .dtype = VKE_I32};
    MUST(vke_plan_create(test_device(), &params, &plan));
    MUST(vke_plan_run(plan, 0, NULL, NULL, &result));
    expect_elements(params.spec, result, (element[]){0, 2, 4}, 0);
    vke_tensor_release(result);
    vke_plan_release(plan);

    for (int kept = 0; kept < 2; kept++) {
        struct plan_case made =
            case_of("ij,jk,kl->il", kept ? "i=0 j=2 k=2 l=2" : "i=2 j=0 k=2 l=2", VKE_F32);
        plan = case_plan(
            &made,
            (vke_plan_params){.path = (int[]){0, 1, 0, 1}, .path_length = 2, .min_slices = 4});
        cr_expect_eq(vke_plan_get_info(plan)->path_length, 2);
        expect_run_right(plan, &made);
        vke_plan_release(plan);
        case_release(&made);
    }
}

Test(plans, describe_what_is_too_large_to_run)
{
    enum { RANK = 100 };
    int labels[RANK];
    int64_t shape[RANK];
    for (int axis = 0; axis < RANK; axis++) {
        labels[axis] = axis;
        shape[axis] = 2;
    }
    vke_plan_params params = {sizeof params,
                              .labels = (const int *[]){labels, labels, labels, labels},
                              .output_labels = labels + 1,
                              .output_rank = RANK - 1,
                              .operand_count = 4,
                              .ranks = (int[]){RANK, RANK, 2, 2},
                              .shapes = (const int64_t *[]){shape, shape, shape, shape},
                              .dtype = VKE_F32};
    for (int is_limited = 0; is_limited < 2; is_limited++) {
        vke_plan *plan = NULL;
        params.memory_limit = is_limited ? 0 : VKE_NO_MEMORY_LIMIT;
        MUST(vke_plan_create(test_device(), &params, &plan));
        const vke_plan_info *info = vke_plan_get_info(plan);
        cr_expect(info->rank == RANK - 1 && info->multiply_adds >= 0x1p100 &&
                  info->peak_memory >= 0x1p101);
        cr_expect_str_eq(vke_plan_get_step(plan, info->step_count - 1)->kernel, "none");
        EXPECT_REFUSED(vke_plan_check(plan), VKE_ERROR_LIMIT, "multiply-adds");
        vke_plan_release(plan);
    }
}

Test(plans, refuse_what_they_were_not_made_for)
{
    struct plan_case made = case_of("ij,jk,kl->il", "i=2 j=3 k=4 l=5", VKE_F32);
    struct plan_case whole = case_of(made.spec, "i=2 j=3 k=4 l=5", VKE_I32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){0}), *none = NULL;
    vke_tensor *result = NULL, **tensors = made.operands;
    EXPECT_REFUSED(vke_plan_run(plan, 2, tensors, NULL, &result), VKE_ERROR_ARGUMENT,
                   "for 3 operands");
    EXPECT_REFUSED(vke_plan_run(plan, 3, whole.operands, NULL, &result), VKE_ERROR_DTYPE,
                   "is for f32");
    EXPECT_REFUSED(vke_plan_run(plan, OPERANDS(tensors[0], tensors[2], tensors[1]), NULL, &result),
                   VKE_ERROR_SHAPE, "operand 1 has shape [4, 5], but the plan is for [3, 4]");
    EXPECT_REFUSED(vke_plan_run_into(plan, 3, tensors, NULL, tensors[0]), VKE_ERROR_SHAPE,
                   "[2, 5]");
    vke_run_params range = {sizeof range, 1, 1};
    EXPECT_REFUSED(vke_plan_run(plan, 3, tensors, &range, &result), VKE_ERROR_ARGUMENT, "slice");

    vke_plan_params good = {sizeof good, made.spec, .operand_count = 3, .operands = tensors};
    vke_plan_params bad[] = {good, good, good, good, good, good, good};
    const char *causes[] = {"struct_size",      "either `spec`",    "effort",
                            "has 1 pairs, but", "has 3 pairs, but", "pair 1 of the path is (0, 2)",
                            "either `operands`"};
    bad[0].struct_size = 0;
    bad[1].spec = NULL;
    bad[2].effort_seconds = NAN;
    bad[3].path = bad[4].path = (int[]){0, 1, 0, 1, 0, 1};
    bad[3].path_length = 1;
    bad[4].path_length = 3;
    bad[5].path = (int[]){0, 1, 0, 2};
    bad[5].path_length = 2;
    bad[6].operands = NULL;
    for (size_t index = 0; index < sizeof bad / sizeof *bad; index++)
        EXPECT_REFUSED(vke_plan_create(test_device(), &bad[index], &none), VKE_ERROR_ARGUMENT,
                       causes[index]);
    cr_expect(!none && !result);
    vke_plan_release(plan);
    case_release(&made);
    case_release(&whole);
}

// Two matrix product states of varying bond sizes. With all elements 1, their inner product in i32
// is the wrapped product of all extents, which are odd.
Test(plans, hundreds_of_steps_take_few_shaders_and_waits)
{
    enum { SITES = 150 };
    vke_tensor *operands[2 * SITES], *ones = NULL, *result = NULL;
    int labels[2 * SITES][3];
    const int *lists[2 * SITES];
    int64_t extents[3 * SITES + 2];
    uint64_t state = 5;
    uint32_t expected = 1;
    for (int label = 0; label < 3 * SITES + 2; label++)
        expected *= (uint32_t)(extents[label] = 3 + 2 * random_below(&state, 8));
    MUST(vke_tensor_create(test_device(), VKE_I32, 1, (int64_t[]){8000}, &ones));
    MUST(vke_einsum_into("i->i; 1", 1, &ones, ones));
    for (int index = 0; index < 2 * SITES; index++) {
        int bond = index / 2 * 3 + index % 2, *own = labels[index];
        lists[index] = memcpy(own, (int[]){bond, index / 2 * 3 + 2, bond + 3}, sizeof labels[0]);
        int64_t shape[] = {extents[own[0]], extents[own[1]], extents[own[2]]};
        MUST(vke_tensor_view(ones, 3, shape, (int64_t[]){shape[1] * shape[2], shape[2], 1}, 0,
                             &operands[index]));
    }
    vke_plan_params params = {sizeof params, .labels = lists, .operand_count = 2 * SITES,
                              .operands = operands};
    vke_plan *plan = NULL;
    vke_device_statistics before = statistics_now();
    MUST(vke_plan_create(test_device(), &params, &plan));
    MUST(vke_plan_run(plan, 2 * SITES, operands, NULL, &result));
    expect_elements("the inner product", result, (element[]){(int32_t)expected}, 0);
    cr_expect_leq(statistics_now().pipelines_created - before.pipelines_created, 12);
    // How often the host gets ahead and waits depends on timing, but it is at most once a submit.
    uint64_t submits = statistics_now().submits - before.submits;
    cr_expect_leq(submits, 2 * SITES / 5);
    cr_expect_leq(statistics_now().waits - before.waits, submits);
    for (int index = 0; index < 2 * SITES; index++)
        vke_tensor_release(operands[index]);
    vke_tensor_release(ones);
    vke_tensor_release(result);
    vke_plan_release(plan);
}

// A bound of nothing stands for one that other plans have filled.
Test(plans, compile_what_their_slices_call_only_once)
{
    parts_of(test_device()->runtime)->pipelines->weight_limit = 0;
    struct plan_case made = case_of("ij,j->", "i=4 j=4", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = 4});
    expect_run_right(plan, &made);
    uint64_t created = statistics_now().pipelines_created;
    expect_run_right(plan, &made);
    cr_expect_eq(statistics_now().pipelines_created, created);
    vke_plan_release(plan);
    case_release(&made);
}

Test(einsum_into, gives_what_it_would_without_the_overlap)
{
    // The target is a view of the first operand: strides and offset.
    static const struct {
        const char *spec;
        int64_t view[3];
    } cases[] = {
        {"ij->ji", {9, 1, 0}},
        {"ij->ij; 2 * a", {9, 1, 0}},
        {"ij->ij; a + 1", {-9, -1, 80}},
        {"ik,kj->ij", {9, 1, 0}},
        {"ij,ik,kj->ij; a + sum(b * c)", {9, 1, 0}},
        {"ij->ij; a - max[j](a)", {1, 9, 0}},
        {"ii,ij->ij", {9, 1, 0}},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct plan_case made = case_of(cases[index].spec, "i=9 j=9 k=9", VKE_F32);
        vke_tensor *target = NULL;
        MUST(vke_tensor_view(made.operands[0], 2, (int64_t[]){9, 9}, cases[index].view,
                             cases[index].view[2], &target));
        element *expected = reference_einsum(made.spec, made.count, made.operands);
        MUST(vke_einsum_into(made.spec, made.count, made.operands, target));
        expect_elements(made.spec, target, expected, 0);
        free(expected);
        vke_tensor_release(target);
        case_release(&made);
    }
}

static bool makes_a_program(const char *spec, vke_tensor *operand)
{
    size_t before = test_device()->programs.weight;
    expect_like_reference(spec, 1, &operand, 0);
    return test_device()->programs.weight > before;
}

Test(program_cache, goes_by_spec_shape_strides_alignment_and_dtype)
{
    struct plan_case real = case_of("ij->i", "i=8 j=8", VKE_F32),
                     whole = case_of("ij->i", "i=8 j=8", VKE_I32);
    cr_expect(makes_a_program("ij->i", real.operands[0]) &&
              !makes_a_program("ij->i", real.operands[0]));
    cr_expect(makes_a_program("ij->j", real.operands[0]) &&
              makes_a_program("ij->i", whole.operands[0]));
    // Shape, strides, offset, and whether that is new.
    static const int64_t views[][6] = {
        {4, 4, 8, 1, 0, 1}, {4, 4, 8, 1, 32, 0}, {4, 4, 8, 1, 1, 1}, {4, 4, 1, 8, 0, 1}};
    for (size_t index = 0; index < sizeof views / sizeof *views; index++) {
        vke_tensor *view = NULL;
        MUST(vke_tensor_view(real.operands[0], 2, views[index], views[index] + 2, views[index][4],
                             &view));
        cr_expect_eq(makes_a_program("ij->i", view), views[index][5], "view %zu", index);
        vke_tensor_release(view);
    }
    case_release(&real);
    case_release(&whole);
}

Test(plans, time_each_step)
{
    struct plan_case made = case_of("ij,jk,kl->il", "i=30 j=30 k=30 l=30", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = 2});
    double seconds[] = {-1, -1, -1};
    vke_run_params params = {sizeof params, .step_seconds = seconds};
    vke_tensor *result = NULL;
    cr_assert_eq(vke_plan_get_info(plan)->step_count, 2);
    MUST(vke_plan_run(plan, made.count, made.operands, &params, &result));
    cr_expect(seconds[0] > 0 && seconds[1] > 0 && seconds[2] == -1);
    case_expect(&made, result, 0);
    vke_plan_release(plan);
    case_release(&made);
}

// Counts the messages of each topic that say what they should.
static void count_message(void *context, vke_log_topic topic, const char *message)
{
    const char *expected = topic == VKE_LOG_GLSL      ? "void main"
                           : topic == VKE_LOG_TIMINGS ? " ms"
                                                      : "ik,kj->ij; min(a + b)";
    ((int *)context)[topic] += strstr(message, expected) != NULL;
}

Test(log, tells_of_plans_and_shaders_once_and_of_every_run)
{
    int counts[VKE_LOG_GLSL + 1] = {0};
    struct plan_case made = case_of("ik,kj->ij; min(a + b)", "i=3 j=4 k=5", VKE_F32);
    MUST(vke_device_set_log(test_device(), VKE_LOG_PLANS | VKE_LOG_TIMINGS | VKE_LOG_GLSL,
                            count_message, counts));
    for (int round = 0; round < 2; round++)
        expect_like_reference(made.spec, made.count, made.operands, 0);
    cr_expect(counts[VKE_LOG_PLANS] == 1 && counts[VKE_LOG_GLSL] == 1 &&
              counts[VKE_LOG_TIMINGS] == 2);
    MUST(vke_device_set_log(test_device(), 0, NULL, NULL));
    case_release(&made);
}
