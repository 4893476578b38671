// A GPU converts f16 with its own instructions where those are exact, and otherwise by hand, as
// lavapipe does in a third way. Each must give the same bits for every value, and for the f32
// values around every tie.
#include "tests/support/forced.h"
#include "tests/support/kept.h"

#include <criterion/parameterized.h>
#include <math.h>

TestSuite(halves, .fini = release_kept);

enum { HALVES = 1 << 16, SIGN = 0x8000, INFINITE = 0x7c00, SAMPLES = 4 };

static bool uses_hardware;
static bool has_hardware;

// lavapipe's conversions are exact, though it promises nothing for subnormal values.
static void choose_conversions(struct capabilities *capabilities)
{
    bool is_lavapipe = capabilities->compiles_when_run;
    has_hardware = capabilities->converts_to_f16 || (is_lavapipe && capabilities->matrix.rows > 0);
    capabilities->fast_loads = LOADS_VECTOR;
    capabilities->unpacks_f16_exactly &= uses_hardware;
    capabilities->converts_to_f16 = uses_hardware && has_hardware;
}

// Infinity counts as the next power of two.
static float size_of_half(int bits)
{
    int exponent = bits >> 10, fraction = bits & 0x3ff;
    return ldexpf((float)(exponent > 0 ? 0x400 + fraction : fraction),
                  (exponent > 0 ? exponent : 1) - 25);
}

static void convert(vke_dtype from, const void *values, vke_dtype to, void *converted,
                    int64_t count, size_t bytes)
{
    vke_tensor *given = KEPT(vke_tensor_from_host, test_device(), from, 1, &count, values);
    MUST(vke_tensor_to_host(KEPT(vke_cast, given, to), converted, (size_t)count * bytes));
}

static void check_widening(void)
{
    static uint16_t halves[HALVES];
    static float floats[HALVES];
    for (int bits = 0; bits < HALVES; bits++)
        halves[bits] = (uint16_t)bits;
    convert(VKE_F16, halves, VKE_F32, floats, HALVES, sizeof(float));
    for (int bits = 0; bits < HALVES; bits++) {
        int size = bits & ~SIGN;
        bool is_right =
            size > INFINITE
                ? isnan(floats[bits])
                : fabsf(floats[bits]) == (size == INFINITE ? INFINITY : size_of_half(size)) &&
                      !signbit(floats[bits]) == !(bits & SIGN);
        if (!is_right)
            cr_assert_fail("%#x became %a", bits, floats[bits]);
    }
}

static void check_narrowing(void)
{
    static float floats[INFINITE + 1][SAMPLES] = {[INFINITE] = {INFINITY, -1e30F, NAN, 1e-30F}};
    static uint16_t halves[INFINITE + 1][SAMPLES];
    for (int bits = 0; bits < INFINITE; bits++) {
        float tie = (size_of_half(bits) + size_of_half(bits + 1)) / 2;
        floats[bits][0] = -size_of_half(bits);
        floats[bits][1] = nextafterf(tie, 0);
        floats[bits][2] = tie;
        floats[bits][3] = nextafterf(tie, INFINITY);
    }
    convert(VKE_F32, floats, VKE_F16, halves, (int64_t)(INFINITE + 1) * SAMPLES, sizeof(uint16_t));
    for (int bits = 0; bits < INFINITE; bits++) {
        const uint16_t *own = halves[bits];
        if (own[0] != (bits | SIGN) || own[1] != bits || own[2] != bits + bits % 2 ||
            own[3] != bits + 1)
            cr_assert_fail("around %#x: %#x, %#x, %#x and %#x", bits, own[0], own[1], own[2],
                           own[3]);
    }
    const uint16_t *beyond = halves[INFINITE];
    cr_expect(beyond[0] == INFINITE && beyond[1] == (INFINITE | SIGN) &&
              (beyond[2] & ~SIGN) > INFINITE && beyond[3] == 0);
}

ParameterizedTestParameters(halves, every_value_and_tie)
{
    static bool ways[] = {false, true};
    return cr_make_param_array(bool, ways, 2);
}

ParameterizedTest(const bool *way, halves, every_value_and_tie)
{
    uses_hardware = *way;
    test_device_narrow(choose_conversions);
    if (!test_has_dtype(VKE_F16) || (uses_hardware && !has_hardware))
        cr_skip_test("this device has no such conversions");
    test_force_tiled("map");
    check_widening();
    check_narrowing();
}

Test(halves, every_value_and_tie_on_lavapipes_kernels)
{
    if (test_capabilities()->fast_loads == LOADS_VECTOR || !test_has_dtype(VKE_F16))
        cr_skip_test("only lavapipe's kernels round by an addition");
    test_force_tiled("map");
    check_widening();
    check_narrowing();
}
