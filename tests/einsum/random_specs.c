// Seeded random specs over random strided views, against the plain reference.
#include "runtime/text.h"
#include "tests/support/reference.h"

enum { LABELS = 6, MAX_OPERANDS = 5, MAX_RANK = 4 };

struct drawing {
    uint64_t state;
    int64_t extents[LABELS];
    bool is_used[LABELS];
    struct text spec;
    int count;
    vke_tensor *operands[MAX_OPERANDS];
};

static bool one_in(struct drawing *drawing, int odds)
{
    return random_below(&drawing->state, odds) == 0;
}

// Axes may be reversed or skip elements, and the first element may be unaligned.
static vke_tensor *draw_view(struct drawing *drawing, vke_dtype dtype, struct shape shape)
{
    int64_t strides[MAX_RANK], offset = one_in(drawing, 3), size = 1;
    bool is_column_major = one_in(drawing, 3);
    for (int place = 0; place < shape.rank; place++) {
        int axis = is_column_major ? place : shape.rank - 1 - place;
        strides[axis] = size * (one_in(drawing, 6) ? 2 : 1);
        size = strides[axis] * (shape.extents[axis] > 0 ? shape.extents[axis] : 1);
        if (one_in(drawing, 6) && shape.extents[axis] > 0) {
            offset += strides[axis] * (shape.extents[axis] - 1);
            strides[axis] = -strides[axis];
        }
    }
    vke_tensor *whole = small_whole_tensor(dtype, SHAPE(size + 1), &drawing->state), *view = NULL;
    MUST(vke_tensor_view(whole, shape.rank, shape.extents, strides, offset, &view));
    vke_tensor_release(whole);
    return view;
}

static void draw_operand(struct drawing *drawing, vke_dtype dtype)
{
    struct shape shape = {(int)random_below(&drawing->state, MAX_RANK + 1)};
    int broadcast = one_in(drawing, 4) ? (int)random_below(&drawing->state, LABELS) : -1;
    text_format(&drawing->spec, "%s", drawing->count > 0 ? "," : "");
    for (int axis = 0; axis < shape.rank; axis++) {
        int label = (int)random_below(&drawing->state, LABELS);
        drawing->is_used[label] = true;
        shape.extents[axis] = label == broadcast ? 1 : drawing->extents[label];
        text_format(&drawing->spec, "%c", 'i' + label);
    }
    drawing->operands[drawing->count++] = draw_view(drawing, dtype, shape);
}

static void check_random_specs(vke_dtype dtype, const char *formula, int longest, int rounds,
                               uint64_t seed)
{
    if (!capabilities_have_dtype(test_capabilities(), dtype))
        cr_skip_test("this device lacks %s", vke_dtype_name(dtype));
    for (int round = 0; round < rounds; round++) {
        struct drawing drawing = {seed * 1000 + (uint64_t)round};
        for (int label = 0; label < LABELS; label++)
            drawing.extents[label] =
                one_in(&drawing, 40) ? 0
                                     : 1 + random_below(&drawing.state, label < 3 ? longest : 3);
        for (int64_t left = 1 + random_below(&drawing.state, MAX_OPERANDS); left > 0; left--)
            draw_operand(&drawing, dtype);
        text_format(&drawing.spec, "->");
        int first = (int)random_below(&drawing.state, LABELS),
            step = one_in(&drawing, 2) ? 1 : LABELS - 1;
        for (int place = 0; place < LABELS; place++)
            if (drawing.is_used[(first + place * step) % LABELS] && one_in(&drawing, 2))
                text_format(&drawing.spec, "%c", 'i' + (first + place * step) % LABELS);
        text_format(&drawing.spec, "%s", formula);

        expect_like_reference(drawing.spec.data, drawing.count, drawing.operands, 0);
        for (int index = 0; index < drawing.count; index++)
            vke_tensor_release(drawing.operands[index]);
        text_free(&drawing.spec);
    }
}

Test(random_specs, small_products_in_f32)
{
    check_random_specs(VKE_F32, "", 5, 150, 1);
}

Test(random_specs, larger_products_in_f64)
{
    check_random_specs(VKE_F64, "", 48, 60, 2);
}

Test(random_specs, min_plus_networks)
{
    check_random_specs(VKE_F32, "; min(add(...))", 9, 40, 3);
}

Test(random_specs, folds_that_do_not_distribute)
{
    check_random_specs(VKE_I32, "; max(multiply(...))", 9, 40, 4);
}
