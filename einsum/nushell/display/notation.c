#include "display/notation.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DECIMALS = 8, PART_BYTES = NUMBER_BYTES / 2 };

// The nearest number that the dtype has.
static double rounded(double number, vke_dtype dtype)
{
    static const struct {
        int bits, least_exponent;
    } formats[] = {[VKE_F16] = {11, -13},
                   [VKE_BF16] = {8, FLT_MIN_EXP},
                   [VKE_F32] = {FLT_MANT_DIG, FLT_MIN_EXP},
                   [VKE_C64] = {FLT_MANT_DIG, FLT_MIN_EXP}};
    if (dtype == VKE_F64 || dtype == VKE_C128)
        return number;
    int exponent = 0;
    (void)frexp(number, &exponent);
    if (exponent < formats[dtype].least_exponent)
        exponent = formats[dtype].least_exponent;
    int unit = exponent - formats[dtype].bits;
    return ldexp(rint(ldexp(number, -unit)), unit);
}

static int write_finite(const struct notation *notation, double number, int decimals,
                        char text[PART_BYTES])
{
    if (notation->is_scientific)
        return snprintf(text, PART_BYTES, notation->is_imaginary ? "%+#.*e" : "%#.*e", decimals,
                        number);
    return snprintf(text, PART_BYTES, notation->is_imaginary ? "%+#.*f" : "%#.*f", decimals,
                    number);
}

// The fewest that tell the number from its neighbours, or that show it as well as the most would.
static int decimals_needed(const struct notation *notation, double number)
{
    char text[PART_BYTES];
    write_finite(notation, number, MAX_DECIMALS, text);
    double closest = strtod(text, NULL);
    int decimals = 0;
    for (; decimals < MAX_DECIMALS; decimals++) {
        write_finite(notation, number, decimals, text);
        double read = strtod(text, NULL);
        if (read == closest || rounded(read, notation->dtype) == number)
            break;
    }
    return decimals;
}

static const char *name_of(const struct notation *notation, double number)
{
    const char *name = isnan(number) ? "+nan" : number > 0 ? "+inf" : "-inf";
    return name + (*name == '+' && !notation->is_imaginary);
}

static int larger(int left, int right)
{
    return left > right ? left : right;
}

static int after_point(const struct notation *notation)
{
    return notation->decimals + (notation->is_scientific ? 2 + notation->exponent_figures : 0);
}

// The numbers are every `step`th of the array's, from `first` up to `end`.
static void fit_reals(struct notation *notation, const struct array *array, int64_t first,
                      int64_t step, int64_t end)
{
    double least = INFINITY, greatest = 0;
    for (int64_t index = first; index < end; index += step) {
        double magnitude = fabs(array_number(array, index).real);
        if (isfinite(magnitude) && magnitude > 0) {
            least = fmin(least, magnitude);
            greatest = fmax(greatest, magnitude);
        }
    }
    notation->is_scientific = greatest >= 1e8 || least < 1e-4 || greatest / least > 1e3;
    int longest_name = 0;
    for (int64_t index = first; index < end; index += step) {
        double number = array_number(array, index).real;
        if (!isfinite(number)) {
            longest_name = larger(longest_name, (int)strlen(name_of(notation, number)));
            continue;
        }
        char text[PART_BYTES];
        int decimals = decimals_needed(notation, number);
        int length = write_finite(notation, number, decimals, text);
        notation->decimals = larger(notation->decimals, decimals);
        notation->before = larger(notation->before, (int)strcspn(text, "."));
        notation->exponent_figures =
            larger(notation->exponent_figures, length - (int)strcspn(text, "e") - 2);
    }
    notation->before = larger(notation->before, longest_name - 1 - after_point(notation));
}

struct notations choose_notations(const struct array *array, int64_t count, vke_dtype dtype)
{
    struct notations notations = {array, {{dtype}, {dtype, .is_imaginary = true}}};
    int parts = array->is_complex ? 2 : 1;
    for (int64_t index = 0; dtype_is_integer(dtype) && index < count; index++)
        notations.parts->before =
            larger(notations.parts->before,
                   snprintf(NULL, 0, "%" PRId64, array_number(array, index).integer));
    for (int part = 0; !dtype_is_integer(dtype) && part < parts; part++)
        fit_reals(&notations.parts[part], array, part, parts, count * parts);
    return notations;
}

static int write_real_part(const struct notation *notation, double number, char *text)
{
    char figures[PART_BYTES];
    const char *suffix = notation->is_imaginary ? "j" : "";
    int width = notation->before + 1 + after_point(notation);
    if (!isfinite(number))
        return snprintf(text, PART_BYTES, "%*s%s", width, name_of(notation, number), suffix);
    int decimals = notation->is_scientific ? notation->decimals : decimals_needed(notation, number);
    int length = write_finite(notation, number, decimals, figures);
    int indent = notation->before - (int)strcspn(figures, ".");
    if (notation->is_scientific) {
        int exponent_at = (int)strcspn(figures, "e") + 2;
        return snprintf(text, PART_BYTES, "%*s%.*s%0*ld%s", indent, "", exponent_at, figures,
                        notation->exponent_figures, strtol(figures + exponent_at, NULL, 10),
                        suffix);
    }
    return snprintf(text, PART_BYTES, "%*s%.*s%s%*s", indent, "", length, figures, suffix,
                    notation->decimals - decimals, "");
}

int write_element(const struct notations *notations, int64_t index, char text[NUMBER_BYTES])
{
    const struct array *array = notations->array;
    const struct notation *parts = notations->parts;
    if (dtype_is_integer(parts->dtype))
        return snprintf(text, NUMBER_BYTES, "%*" PRId64, parts->before,
                        array_number(array, index).integer);
    if (!array->is_complex)
        return write_real_part(parts, array_number(array, index).real, text);
    int length = write_real_part(&parts[0], array_number(array, 2 * index).real, text);
    return length +
           write_real_part(&parts[1], array_number(array, 2 * index + 1).real, text + length);
}
