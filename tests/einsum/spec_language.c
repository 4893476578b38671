// What the vectors cannot say of the spec language: limits, locales, views and bytes that are no
// text.
#include "einsum/tensor.h"
#include "runtime/text.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/vectors.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct text spec;

static void clean_up(void)
{
    text_free(&spec);
    release_kept();
}

TestSuite(spec_language, .fini = clean_up);

// `start`, then `open` many times, `middle`, and `close` as many times.
static const char *nested(const char *start, const char *open, const char *middle,
                          const char *close, int times)
{
    text_free(&spec);
    text_format(&spec, "%s", start);
    for (int done = 0; done < times; done++)
        text_append(&spec, open, strlen(open));
    text_format(&spec, "%s", middle);
    for (int done = 0; done < times; done++)
        text_append(&spec, close, strlen(close));
    return spec.data;
}

static void expect_beyond_limit(const char *text, vke_tensor *operand, const char *limit)
{
    cr_expect_eq(vke_einsum(text, 1, &operand, next_kept()), VKE_ERROR_LIMIT, "%.40s", text);
    cr_expect_not_null(strstr(vke_last_error(), limit), "%s", vke_last_error());
}

Test(spec_language, limits_are_exact_and_named)
{
    vke_tensor *vector = kept_counting(VKE_I32, SHAPE(3), 1);
    expect_like_reference(nested("i->i; ", "(", "a", ")", 128), 1, &vector, 0);
    expect_like_reference(nested("i->i; ", "abs(", "a", ")", 128), 1, &vector, 0);
    static const char *const nestings[][2] = {{"(", ")"}, {"abs(", ")"}, {"-", ""}, {"a^", ""}};
    for (int index = 0; index < 4; index++)
        for (int times = 129; times < 1000000; times *= 1000)
            expect_beyond_limit(
                nested("i->i; ", nestings[index][0], "a", nestings[index][1], times), vector,
                "limit of 128 levels");

    expect_like_reference(nested("i->i; ", "a+", "-a", "", 2047), 1, &vector, 0);
    expect_beyond_limit(nested("i->i; ", "a+", "a", "", 2048), vector, "limit of 4096 nodes");
    expect_like_reference(nested("i->", " ", "i", "", SPEC_MAX_BYTES - 4), 1, &vector, 0);
    expect_beyond_limit(nested("i->", " ", "i", "", SPEC_MAX_BYTES - 3), vector, "limit of 16 MiB");
    expect_beyond_limit(nested("", "i", "", "", 4097), vector, "limit of 4096 subscripts");
    EXPECT_REFUSED(vke_einsum("i", 100001, &vector, next_kept()), VKE_ERROR_LIMIT,
                   "limit of 100000");
}

// Group N is made of labels N and N + 1, and the groups stand in an order that no sweep follows.
Test(spec_language, a_long_chain_of_groups_is_settled_from_one_size)
{
    enum { COUNT = 2000, STEP = 773 };
    static vke_tensor *operands[COUNT];
    vke_tensor *six = kept_counting(VKE_F32, SHAPE(6), 0);
    for (int index = 0; index < COUNT; index++) {
        operands[index] = six;
        text_format(&spec, "%s(", index > 0 ? "," : "");
        for (int link = index * STEP % COUNT, label = link; label <= link + 1; label++)
            text_format(&spec, "\xE4%c%c", 0x80 + label / 64, 0x80 + label % 64);
        text_format(&spec, ")");
    }
    // The output has labels 1999 and 2000, and label 0 is given.
    text_format(&spec, "->\xE4\x9F\x8F\xE4\x9F\x90; \xE4\x80\x80=2; 1");
    expect_shape(KEPT(vke_einsum, spec.data, COUNT, operands), SHAPE(3, 2));
}

Test(spec_language, bad_bytes_and_bad_targets_are_refused)
{
    vke_tensor *vector = kept_counting(VKE_F32, SHAPE(3), 1);
    // A stray byte, a cut character, a long form, a surrogate and a code point too high.
    static const char *const texts[] = {"i\x80", "i\xE5\xAD", "i\xC0\xA9", "i\xED\xA0\x80",
                                        "i\xF4\x90\x80\x80"};
    for (int index = 0; index < 5; index++)
        expect_refusal("bad bytes", vke_einsum(texts[index], 1, &vector, next_kept()),
                       VKE_ERROR_SPEC, "not valid UTF-8", 1, 2);

    EXPECT_REFUSED(vke_einsum("->i; i=3; 1", 0, NULL, next_kept()), VKE_ERROR_ARGUMENT,
                   "run it into a tensor");
    EXPECT_REFUSED(vke_einsum_into("i->i.", 1, &vector, vector), VKE_ERROR_SHAPE,
                   "has shape [3, 1], but the tensor to write into has shape [3]");
    EXPECT_REFUSED(vke_einsum_into("i", OPERANDS(kept_counting(VKE_C64, SHAPE(3), 0)), vector),
                   VKE_ERROR_DTYPE, "say real(a)");
    EXPECT_REFUSED(
        vke_einsum_into("->i; i=3", 0, NULL,
                        KEPT(vke_einsum_view, "->i; i=3", KEPT(vke_select, vector, 0, 0))),
        VKE_ERROR_ARGUMENT, "overlaps itself");
    expect_elements("after the refusals", vector, (element[]){1, 2, 3}, 0);
}

static void expect_view(const char *text, vke_tensor *operand, bool is_view)
{
    vke_tensor *result = KEPT(vke_einsum_view, text, operand);
    cr_expect_eq(result->storage == operand->storage, is_view, "%s", text);
    element *expected = reference_einsum(text, 1, &operand);
    expect_elements(text, result, expected, 0);
    free(expected);
}

Test(spec_language, a_spec_that_only_rearranges_gives_a_view)
{
    vke_tensor *cube = kept_counting(VKE_F32, SHAPE(4, 1, 4), 0);
    static const char *const views[] = {"kji",         "ijk->(ijk)",          "iji->i",
                                        "i.k->k.i; a", "(hu)jk->uh(jk); u=2", "...->r...; r=2",
                                        "ijk->.(ij).k"},
                             *const copies[] = {"ijk->(ki)", "ijk->i", "ijk->ijk; -a",
                                                "ijk->(ir)k; r=2", "ijk->ik; argmax(a)"};
    for (size_t index = 0; index < sizeof views / sizeof *views; index++)
        expect_view(views[index], cube, true);
    for (size_t index = 0; index < sizeof copies / sizeof *copies; index++)
        expect_view(copies[index], cube, false);
    expect_view("ijk->(ki)", KEPT(vke_transpose, cube), true);
    expect_view("ijk->(ik)", KEPT(vke_slice, cube, 0, -1, INT64_MIN, -1), false);
    cr_expect_neq(KEPT(vke_einsum, "ijk", 1, &cube)->storage, cube->storage);
    expect_shape(KEPT(vke_einsum_view, "ij->ji", kept_counting(VKE_F32, SHAPE(0, 2), 0)),
                 SHAPE(2, 0));
    expect_refusal("a view", vke_einsum_view("ijk->l", cube, next_kept()), VKE_ERROR_SPEC,
                   "needs a size", 5, 6);
}

// Few machines have such a locale installed, so one is compiled.
static bool use_decimal_comma(void)
{
    char folder[] = "/tmp/vkeinsum-locale-XXXXXX", command[512];
    cr_assert_not_null(mkdtemp(folder));
    (void)snprintf(
        command, sizeof command,
        "localedef --quiet -c -f %s/einsum/locale/ascii -i %s/einsum/locale/comma %s/comma",
        "\"$TESTS_FOLDER\"", "\"$TESTS_FOLDER\"", folder);
    setenv("TESTS_FOLDER", TESTS_FOLDER, 1);
    setenv("LOCPATH", folder, 1);
    // localedef gives 1 for a locale that leaves categories out.
    bool is_used = system(command) != -1 && setlocale(LC_NUMERIC, "comma"); // NOLINT(cert-env33-c)
    unsetenv("LOCPATH");
    (void)snprintf(command, sizeof command, "rm -r %s", folder);
    cr_expect_eq(system(command), 0); // NOLINT(cert-env33-c)
    return is_used;
}

Test(spec_language, numbers_are_exact_in_a_locale_with_a_decimal_comma)
{
    test_require_dtype(VKE_F64);
    if (!use_decimal_comma())
        cr_skip_test("localedef could not make a locale");
    cr_assert_str_eq(localeconv()->decimal_point, ",");
    vke_tensor *vector = kept_counting(VKE_F64, SHAPE(2), 1);
    expect_elements("literals", KEPT(vke_einsum, "i->i; a * 0.5 + maximum(1,25e-2)", 1, &vector),
                    (element[]){1.5, 2}, 0);

    static const double values[] = {0.1,     -1.0 / 3, 1 + DBL_EPSILON, 123456.789,
                                    DBL_MAX, DBL_MIN,  DBL_TRUE_MIN,    0x1p63,
                                    -0x1p63, -0.0,     INFINITY};
    for (size_t index = 0; index < sizeof values / sizeof *values; index++) {
        double stored = 1;
        MUST(vke_tensor_to_host(kept_full(VKE_F64, SCALAR, values[index]), &stored, sizeof stored));
        cr_expect(stored == values[index] && !signbit(stored) == !signbit(values[index]),
                  "%a became %a", values[index], stored);
    }
}

// Each of those vectors keeps the table row that it was made from.
Test(spec_language, the_vectors_hold_every_example_of_the_manual)
{
    json_t *cases = json_load_file(TESTS_FOLDER "/vectors/manual.json", 0, NULL);
    FILE *manual = fopen(TESTS_FOLDER "/../docs/spec.md", "r");
    cr_assert_not_null(manual);
    size_t count = 0;
    char line[1024];
    for (bool has_examples = false; fgets(line, sizeof line, manual);) {
        line[strcspn(line, "\n")] = '\0';
        has_examples = line[0] == '|' && (has_examples || strstr(line, "| Spec |"));
        if (has_examples && strchr(line, '`'))
            cr_expect(strcmp(line, json_text_at(json_array_get(cases, count++), "row")) == 0,
                      "run tests/vectors/generate.py, as this row is new: %s", line);
    }
    cr_expect_eq(count, json_array_size(cases));
    (void)fclose(manual);
    json_decref(cases);
}
