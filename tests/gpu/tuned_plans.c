// What a tuning table makes of split folds and fused steps.
#include "runtime/numbers.h"
#include "tests/gpu/survey.h"
#include "tests/support/reference.h"

#include <string.h>

static const char attention[] = "qd,kd,kv->qv; sum[k](softmax[k](sum[d](a * b) / 8) * c)";
static const char layer_norm[] = "td->td; (a - mean[d](a)) / sqrt(mean[d]((a - mean[d](a))^2) + 1)";
static const char nearest[] = "id,jd->i; min[j](sum[d]((a - b)^2))";

// The first step that the tuner would hear of, and how many contractions it would.
struct watched {
    struct step_class steps;
    struct choice chosen;
    int count, contractions;
};

static void watch_step(void *context, const struct step *step, struct choice chosen)
{
    struct watched *watched = context;
    if (watched->count++ == 0)
        *watched = (struct watched){step_class_of(step), chosen, 1};
    watched->contractions += chosen.kernel && chosen.kernel->family == FAMILY_CONTRACT;
}

struct outline {
    struct watched watched;
    const struct tile *tile; // of the first launch
    int launches;
    int64_t pieces; // of the first launch, by its results against the last one's
};

static struct outline plan_with(const struct survey_case *call, const struct tuning_entry *entry)
{
    static struct tuning tuning;
    struct outline outline = {0};
    struct schedule schedule;
    struct capabilities capabilities = survey_device(VENDOR_NVIDIA, 32);
    tuning = (struct tuning){.observe = watch_step, .context = &outline.watched};
    if (entry)
        tuning_add(&tuning, *entry);
    MUST(survey_plan(call, &capabilities, &(struct plan_options){.kernels.tuning = &tuning},
                     &schedule));
    outline.tile = schedule.launches[0].tile;
    outline.launches = schedule.launch_count;
    outline.pieces = schedule.launches[0].bindings[0].range.bytes /
                     schedule.launches[schedule.launch_count - 1].bindings[0].range.bytes;
    schedule_free(&schedule);
    return outline;
}

static struct outline plan_doubled(const struct survey_case *call, int doublings)
{
    struct watched watched = plan_with(call, NULL).watched;
    watched.chosen.doublings = doublings;
    struct tuning_entry entry = tuning_entry_of(watched.steps, watched.chosen);
    return plan_with(call, &entry);
}

static struct survey_case product_of(int64_t side, int64_t depth)
{
    return (struct survey_case){
        FAMILY_CONTRACT, VKE_F32, "ik,jk->ij", 2, {{side, depth}, {side, depth}}};
}

Test(tuned_plans, a_split_fold_gets_more_pieces_or_fewer)
{
    struct survey_case call = product_of(128, 1 << 18);
    int64_t usual = plan_doubled(&call, 0).pieces;
    cr_assert_geq(usual, 8);
    for (int doublings = -2; doublings <= 2; doublings++) {
        struct outline outline = plan_doubled(&call, doublings);
        double share = (double)outline.pieces / (double)usual * 4 / (1 << (doublings + 2));
        cr_expect(share > 0.7 && share < 1.3, "%d pieces after %d doublings of %d",
                  (int)outline.pieces, doublings, (int)usual);
        cr_expect_eq(outline.watched.contractions, 1, "the pieces are offered for tuning again");
    }
}

Test(tuned_plans, a_whole_fold_can_be_split_but_none_can_pass_its_limit)
{
    struct survey_case whole = product_of(1280, 1024), longest = product_of(2048, 1 << 16);
    cr_expect_eq(plan_doubled(&whole, 0).launches, 1);
    cr_expect_eq(plan_doubled(&whole, -1).launches, 1);
    cr_expect_eq(plan_doubled(&whole, 1).pieces, 2);
    cr_expect_gt(plan_doubled(&longest, 0).pieces, 1);
    cr_expect_eq(plan_doubled(&longest, -3).pieces, plan_doubled(&longest, 0).pieces);
}

Test(tuned_plans, an_entry_with_too_many_doublings_is_not_valid)
{
    cr_expect(tuning_entry_is_valid(&(struct tuning_entry){.doublings = -TUNING_MOST_DOUBLINGS}));
    cr_expect_not(tuning_entry_is_valid(&(struct tuning_entry){.doublings = 64}));
    cr_expect_not(tuning_entry_is_valid(&(struct tuning_entry){.doublings = INT32_MIN}));
}

// The last call has few rows, so its fold is split, and the pieces must keep the tile.
Test(tuned_plans, a_fused_step_takes_its_tuned_tile_or_goes_apart)
{
    const struct survey_case calls[] = {
        {FAMILY_NESTED, VKE_F32, attention, 3, {{16384, 64}, {4096, 64}, {4096, 64}}},
        {FAMILY_REDUCE, VKE_F32, layer_norm, 1, {{4096, 4096}}},
        {FAMILY_REDUCE, VKE_F32, "ij->ij; softmax[j](a)", 1, {{4096, 4096}}},
        {FAMILY_NESTED, VKE_F32, nearest, 2, {{2000, 3}, {1000000, 3}}},
    };
    for (const struct survey_case *call = calls; call < calls + COUNT_OF(calls); call++) {
        struct outline usual = plan_with(call, NULL);
        struct choice choice = usual.watched.chosen;
        cr_assert(choice.kernel && choice.kernel->family == call->family, "%s", call->spec);
        choice.tile += choice.tile == choice.kernel->tiles ? 1 : -1;
        struct tuning_entry entry = tuning_entry_of(usual.watched.steps, choice);
        cr_expect_eq(plan_with(call, &entry).tile, choice.tile, "%s", call->spec);
        entry = tuning_entry_of(usual.watched.steps, (struct choice){0});
        cr_expect_gt(plan_with(call, &entry).launches, usual.launches, "%s", call->spec);
    }
}

static void expect_right_when_doubled(const char *spec, struct shape first, struct shape second)
{
    static struct tuning watching;
    uint64_t state = 1;
    vke_device *device = test_device();
    vke_tensor *operands[] = {small_whole_tensor(VKE_F32, first, &state),
                              small_whole_tensor(VKE_F32, second, &state)};
    struct watched watched = {0};
    watching = (struct tuning){.observe = watch_step, .context = &watched};
    device->kernel_options.tuning = &watching;
    expect_like_reference(spec, 2, operands, 0);
    watching.observe = NULL;
    for (watched.chosen.doublings = -TUNING_MOST_DOUBLINGS;
         watched.chosen.doublings <= TUNING_MOST_DOUBLINGS; watched.chosen.doublings += 2) {
        tuning_add(&watching, tuning_entry_of(watched.steps, watched.chosen));
        cache_clear(&device->programs);
        expect_like_reference(spec, 2, operands, 0);
    }
    vke_tensor_release(operands[0]);
    vke_tensor_release(operands[1]);
}

Test(tuned_plans, any_number_of_pieces_gives_the_right_result)
{
    expect_right_when_doubled("ik,k->i", SHAPE(3, 40003), SHAPE(40003));
    expect_right_when_doubled("ikl,lk->i", SHAPE(5, 37, 50), SHAPE(50, 37));
    expect_right_when_doubled("ki,k->i", SHAPE(20001, 3), SHAPE(20001));
    expect_right_when_doubled(nearest, SHAPE(40, 3), SHAPE(3001, 3));
}
