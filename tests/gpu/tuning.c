#include "einsum/tuning/file.h"
#include "einsum/tuning/samples.h"
#include "runtime/numbers.h"
#include "tests/gpu/survey.h"
#include "tests/support/reference.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/vkeinsum-tuning-XXXXXX";

static void make_cache_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
    setenv("VKE_CACHE_DIR", folder, 1);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_cache_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

TestSuite(tuning, .init = make_cache_folder, .fini = remove_cache_folder);

struct reports {
    int count, limit;
    vke_tune_result last; // without its strings
    char shapes[64];
};

static bool take_report(void *context, const vke_tune_result *result)
{
    struct reports *reports = context;
    reports->last = *result;
    (void)snprintf(reports->shapes, sizeof reports->shapes, "%s", result->shapes);
    cr_expect(strlen(result->kernel) > 0);
    return ++reports->count != reports->limit;
}

static struct reports tune_row_sums(vke_tensor **matrix)
{
    uint64_t state = 1;
    struct reports reports = {0};
    *matrix = small_whole_tensor(VKE_F32, SHAPE(512, 1024), &state);
    MUST(vke_tune(test_device(), &(vke_tune_params){sizeof(vke_tune_params), "ij->i", 1, matrix,
                                                    .report = take_report, .context = &reports}));
    return reports;
}

static int count_saved_entries(void)
{
    struct tuning tuning = {0};
    tuning_load(test_device()->runtime, &tuning);
    return tuning.count;
}

Test(tuning, winners_are_reported_saved_and_forgotten)
{
    vke_tensor *matrix = NULL;
    struct reports reports = tune_row_sums(&matrix);
    cr_expect_eq(reports.count, 1);
    cr_expect_str_eq(reports.shapes, "512x1024");
    cr_expect(reports.last.candidates >= 2);
    cr_expect_eq(reports.last.rejected, 0);
    cr_expect(reports.last.tuned_seconds > 0 && isfinite(reports.last.untuned_seconds));
    expect_like_reference("ij->i", 1, &matrix, 0);
    cr_expect(count_saved_entries() > 0);
    cr_expect_eq(count_saved_entries(), test_device()->tuning.count);

    MUST(vke_tune_reset(test_device()));
    cr_expect_eq(count_saved_entries() + test_device()->tuning.count, 0);
    vke_tensor_release(matrix);
}

Test(tuning, a_softmax_is_tried_whole_and_apart)
{
    uint64_t state = 1;
    struct reports reports = {0};
    vke_tensor *matrix = small_whole_tensor(VKE_F32, SHAPE(256, 64), &state);
    const char *spec = "ij->ij; softmax[j](a)";
    MUST(vke_tune(test_device(), &(vke_tune_params){sizeof(vke_tune_params), spec, 1, &matrix,
                                                    .report = take_report, .context = &reports}));
    cr_expect_geq(reports.last.candidates, 3);
    cr_expect_eq(reports.last.rejected, 0);
    cr_expect_eq(count_saved_entries(), test_device()->tuning.count);
    expect_like_reference(spec, 1, &matrix, 1e-6);
    vke_tensor_release(matrix);
}

static struct reports tune_pair(const char *spec, struct shape first, struct shape second)
{
    uint64_t state = 1;
    struct reports reports = {0};
    vke_tensor *operands[] = {small_whole_tensor(VKE_F32, first, &state),
                              small_whole_tensor(VKE_F32, second, &state)};
    MUST(vke_tune(test_device(), &(vke_tune_params){sizeof(vke_tune_params), spec, 2, operands,
                                                    .report = take_report, .context = &reports}));
    cr_expect_eq(reports.last.rejected, 0, "%s", spec);
    expect_like_reference(spec, 2, operands, 1e-5);
    vke_tensor_release(operands[0]);
    vke_tensor_release(operands[1]);
    return reports;
}

// That leaves each step one tile, so any further candidate differs in its pieces.
static void keep_to_scalar_kernels(struct capabilities *capabilities)
{
    capabilities->fast_loads = LOADS_SCALAR;
}

Test(tuning, a_fold_is_tried_in_more_pieces)
{
    test_device_narrow(keep_to_scalar_kernels);
    cr_expect_eq(tune_pair("ij,j->ij", SHAPE(64, 256), SHAPE(256)).last.candidates, 1);
    cr_expect_geq(tune_pair("ij,j->i", SHAPE(4096, 64), SHAPE(64)).last.candidates, 2);
}

Test(tuning, a_nested_step_is_tried_with_other_tiles_and_apart)
{
    struct reports reports =
        tune_pair("id,jd->i; min[j](sum[d]((a - b)^2))", SHAPE(64, 3), SHAPE(8192, 3));
    cr_expect_geq(reports.last.candidates, 3);
}

Test(tuning, no_tile_is_rejected_for_cutting_a_scan_into_blocks)
{
    struct reports reports = tune_pair("ij,j->ij; cumsum[j](a * b)", SHAPE(64, 3000), SHAPE(3000));
    cr_expect_geq(reports.last.candidates, 2);
}

// Kernels that are one subgroup wide then leave half of each row out.
static void misstate_subgroup_size(struct capabilities *capabilities)
{
    capabilities->subgroup_size *= 2;
}

Test(tuning, wrong_kernels_are_rejected)
{
    test_device_narrow(misstate_subgroup_size);
    if (!test_capabilities()->subgroup_size_fixed)
        cr_skip_test("this device's kernels do not depend on the subgroup size");
    vke_tensor *matrix = NULL;
    struct reports reports = tune_row_sums(&matrix);
    cr_expect(reports.last.rejected > 0);
    cr_expect(isinf(reports.last.untuned_seconds) && isfinite(reports.last.tuned_seconds));
    expect_like_reference("ij->i", 1, &matrix, 0);
    vke_tensor_release(matrix);
}

static int cut_file_short(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)place;
    return kind == FTW_F ? truncate(path, facts->st_size - 1) : 0;
}

static void take_f64_away(struct capabilities *capabilities)
{
    capabilities->float64 = false;
    capabilities->compute_units++;
}

static int count_entries_at_opening(void (*narrow)(struct capabilities *capabilities))
{
    vke_device *device = NULL;
    MUST(device_open_with(NULL, &(struct device_options){.narrow = narrow}, &device));
    int count = device->kernel_options.tuning->count;
    vke_device_release(device);
    return count;
}

Test(tuning, only_a_sound_file_for_the_same_device_is_used)
{
    vke_device *device = NULL;
    MUST(vke_device_open(NULL, &device));
    tuning_save(device->runtime,
                &(struct tuning){3, {{{1}}, {{2}, .kernel = kernel_count}, {{3}, .tile = -1}}});
    vke_device_release(device);

    cr_expect_eq(count_entries_at_opening(NULL), 1);
    cr_expect_eq(count_entries_at_opening(take_f64_away), 0);
    cr_assert_eq(nftw(folder, cut_file_short, 4, FTW_PHYS), 0);
    cr_expect_eq(count_entries_at_opening(NULL), 0);
}

static void choose_last_tile(void *context, const struct step *step, struct choice chosen)
{
    chosen.tile = &chosen.kernel->tiles[chosen.kernel->tile_count - 1];
    tuning_add(context, tuning_entry_of(step_class_of(step), chosen));
}

static bool product_uses_last_tile(const struct tuning *tuning, vke_dtype dtype, int64_t depth)
{
    struct survey_case call = {
        FAMILY_CONTRACT, dtype, "ik,kj->ij", 2, {{4096, depth}, {depth, 4096}}};
    struct capabilities capabilities = survey_device(VENDOR_NVIDIA, 32);
    struct schedule schedule;
    MUST(survey_plan(&call, &capabilities, &(struct plan_options){.kernels.tuning = tuning},
                     &schedule));
    const struct kernel *kernel = schedule.launches[0].kernel;
    bool is_last = schedule.launches[0].tile == &kernel->tiles[kernel->tile_count - 1];
    schedule_free(&schedule);
    return is_last;
}

Test(tuning, a_winner_serves_similar_steps_only)
{
    static struct tuning tuned;
    struct tuning watching = {.observe = choose_last_tile, .context = &tuned};
    cr_assert_not(product_uses_last_tile(&watching, VKE_F32, 8192));
    cr_expect(product_uses_last_tile(&tuned, VKE_F32, 8192));
    cr_expect(product_uses_last_tile(&tuned, VKE_F32, 3000));
    cr_expect_not(product_uses_last_tile(&tuned, VKE_F32, 300));
    cr_expect_not(product_uses_last_tile(&tuned, VKE_F64, 8192));
}

Test(tuning, a_full_table_forgets_its_oldest)
{
    static struct tuning tuning;
    for (uint64_t pattern = 0; pattern <= TUNING_MAX_ENTRIES; pattern++)
        tuning_add(&tuning, (struct tuning_entry){{pattern}});
    tuning_add(&tuning, (struct tuning_entry){{5}, .tile = 1});
    cr_expect_eq(tuning.count, TUNING_MAX_ENTRIES);
    cr_expect_eq(tuning.entries[0].steps.pattern, 1);
    cr_expect_eq(tuning.entries[TUNING_MAX_ENTRIES - 1].tile, 1);
}

Test(tuning, results_may_differ_by_rounding_alone)
{
    const float right[] = {1000, 1, NAN, INFINITY};
    cr_expect(samples_agree(VKE_F32, 4, (float[]){1000, 1.001F, -NAN, INFINITY}, right));
    cr_expect_not(samples_agree(VKE_F32, 4, (float[]){1000, 2, NAN, INFINITY}, right));
    cr_expect_not(samples_agree(VKE_C64, 2, (float[]){1000, 1, NAN, -INFINITY}, right));
    cr_expect_not(samples_agree(VKE_F32, 4, (float[]){NAN, 1, NAN, INFINITY}, right));
    cr_expect(samples_agree(VKE_F16, 1, (uint16_t[]){0x3c01}, (uint16_t[]){0x3c00}));
    cr_expect_not(samples_agree(VKE_F16, 1, (uint16_t[]){0x3c02}, (uint16_t[]){0x3c00}));
    cr_expect_not(samples_agree(VKE_I32, 1, (int32_t[]){1000000001}, (int32_t[]){1000000000}));
}

// The standard set's sizes then suit a CPU, even where it stands in for a GPU.
static void shrink_heap(struct capabilities *capabilities)
{
    capabilities->heap_bytes = 16 * MIB;
}

Test(tuning, the_standard_set_stops_when_told)
{
    test_device_narrow(shrink_heap);
    struct reports reports = {.limit = 1};
    vke_tune_params params = {sizeof params, .max_seconds = 1, .report = take_report,
                              .context = &reports};
    cr_expect_eq(vke_tune(test_device(), &params), VKE_ERROR_CANCELLED);
    cr_expect_eq(reports.count, 1);
    cr_expect_eq(reports.last.dtype, VKE_F32);
}

static void expect_refused(vke_tune_params params, vke_status status, const char *words)
{
    cr_expect_eq(vke_tune(test_device(), &params), status, "%s", vke_last_error());
    cr_expect_not_null(strstr(vke_last_error(), words), "%s", vke_last_error());
}

Test(tuning, bad_requests_are_refused)
{
    const size_t size = sizeof(vke_tune_params);
    vke_tensor *vector = tensor_of(VKE_F32, SHAPE(2), (element[]){1, 2});
    cr_expect_eq(vke_tune(NULL, NULL), VKE_ERROR_ARGUMENT);
    expect_refused((vke_tune_params){0}, VKE_ERROR_ARGUMENT, "struct_size");
    expect_refused((vke_tune_params){size, .max_seconds = NAN}, VKE_ERROR_ARGUMENT, "max_seconds");
    expect_refused((vke_tune_params){size, .dtypes = 1U << 20}, VKE_ERROR_DTYPE, "not a dtype");
    expect_refused((vke_tune_params){size, NULL, 1, &vector}, VKE_ERROR_ARGUMENT, "no spec");
    expect_refused((vke_tune_params){size, "i->"}, VKE_ERROR_ARGUMENT, "without operands");
    expect_refused((vke_tune_params){size, "ij->", 1, &vector}, VKE_ERROR_SHAPE, "operand 0");
    vke_tensor_release(vector);
}
