#include "commands/cell.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_NUMBER_BYTES = 512 };

// Spreadsheets pad numbers with no-break and thin spaces too.
static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00a0", "\u2009", "\u202f", "\ufeff"};
static const char minus_sign[] = "\u2212";

static const char *skip_spaces(const char *text)
{
    for (size_t index = 0; index < sizeof spaces / sizeof *spaces;) {
        size_t length = strlen(spaces[index]);
        bool is_next = strncmp(text, spaces[index], length) == 0;
        text += is_next ? length : 0;
        index = is_next ? 0 : index + 1;
    }
    return text;
}

bool is_empty_cell(const struct value *cell)
{
    return cell->kind == VALUE_NOTHING ||
           (cell->kind == VALUE_STRING && skip_spaces(cell->text) == cell->text + cell->count);
}

static bool is_word(const struct value *cell, const char *word)
{
    size_t length = strlen(word);
    const char *start = cell->kind == VALUE_STRING ? skip_spaces(cell->text) : NULL;
    return start && strncasecmp(start, word, length) == 0 &&
           skip_spaces(start + length) == cell->text + cell->count;
}

bool is_complex_record(const struct value *value)
{
    return value->kind == VALUE_RECORD && value->count == 2 && value_field(value, "re") &&
           value_field(value, "im");
}

double real_part(vke_scalar number)
{
    return number.is_integer ? (double)number.integer : number.real;
}

static bool real_from(const struct value *value, vke_scalar *number)
{
    if (value->kind == VALUE_INT)
        *number = (vke_scalar){.integer = value->integer, .is_integer = true};
    else if (value->kind == VALUE_FLOAT)
        *number = (vke_scalar){.real = value->real};
    return value->kind == VALUE_INT || value->kind == VALUE_FLOAT;
}

bool number_from(const struct value *value, vke_scalar *number)
{
    if (value->kind != VALUE_RECORD)
        return real_from(value, number);
    vke_scalar real;
    vke_scalar imaginary;
    TRY(is_complex_record(value) && real_from(value_field(value, "re"), &real) &&
        real_from(value_field(value, "im"), &imaginary));
    *number = vke_complex(real_part(real), real_part(imaginary));
    return true;
}

bool number_from_text(const struct value *text, vke_scalar *number)
{
    const char *start = skip_spaces(text->text);
    int sign = 1;
    if (strncmp(start, minus_sign, strlen(minus_sign)) == 0) {
        sign = -1;
        start += strlen(minus_sign);
    }
    // strtod() would also take hexadecimal, "nan(...)", and more spaces and signs.
    TRY(*start && !strpbrk(start, "xX(") && !strchr(sign < 0 ? "+- \t\n\v\f\r" : "\v\f", *start));
    const char *limit = text->text + text->count;
    char *end = NULL;
    errno = 0;
    int64_t integer = strtoll(start, &end, 10);
    if (errno == 0 && integer != 0 && skip_spaces(end) == limit) {
        *number = vke_integer(sign * integer);
        return true;
    }
    errno = 0;
    *number = vke_real(sign * strtod(start, &end));
    return end > start && skip_spaces(end) == limit && !(errno == ERANGE && isinf(number->real));
}

// What follows one point or space that stands before a group of exactly three figures, or null.
static const char *skip_group_mark(const char *text)
{
    const char *next = *text == '.' ? text + 1 : skip_spaces(text);
    return next > text && strspn(next, FIGURES) == 3 ? next : NULL;
}

// Groups must be regular, so that a point that was meant as a decimal mark is not dropped.
static bool number_from_comma_text(const struct value *text, vke_scalar *number)
{
    char plain[MAX_NUMBER_BYTES];
    TRY(text->count < sizeof plain && strlen(text->text) == text->count);
    const char *figures = text->text + strcspn(text->text, FIGURES ",.");
    size_t first_group = strspn(figures, FIGURES);
    const char *rest = figures + first_group;
    char *end = mempcpy(plain, text->text, (size_t)(rest - text->text));
    bool has_groups = first_group >= 1 && first_group <= 3 && *figures != '0';
    for (const char *group = NULL; has_groups && (group = skip_group_mark(rest)); rest = group + 3)
        end = mempcpy(end, group, 3);
    TRY(!strchr(rest, '.'));
    memcpy(end, rest, strlen(rest) + 1);
    if (*end == ',')
        *end = '.';
    struct value rewritten = value_string(plain);
    return number_from_text(&rewritten, number);
}

bool number_from_cell(const struct value *cell, bool has_decimal_comma, vke_scalar *number)
{
    if (cell->kind == VALUE_BOOL)
        *number = vke_integer(cell->truth);
    else if (cell->kind == VALUE_DURATION || cell->kind == VALUE_FILESIZE)
        *number = vke_integer(cell->integer);
    else if (cell->kind != VALUE_STRING)
        return number_from(cell, number);
    else if (!(has_decimal_comma ? number_from_comma_text : number_from_text)(cell, number)) {
        *number = vke_integer(is_word(cell, "true"));
        return number->integer || is_word(cell, "false");
    }
    return true;
}

bool is_named_cell(const struct value *cell, const struct value *names)
{
    for (const struct value *name = names->items; name < names->items + names->count; name++) {
        vke_scalar named, held;
        if (name->kind == VALUE_STRING && is_word(cell, name->text))
            return true;
        if (number_from_cell(name, false, &named) && number_from_cell(cell, false, &held) &&
            (named.is_integer && held.is_integer ? named.integer == held.integer
                                                 : real_part(named) == real_part(held)))
            return true;
    }
    return false;
}

vke_dtype host_dtype(vke_dtype dtype)
{
    return dtype == VKE_F16 || dtype == VKE_BF16 ? VKE_F32 : dtype_is_byte(dtype) ? VKE_I32 : dtype;
}

bool dtype_holds(vke_dtype dtype, double whole)
{
    double span = ldexp(1, 8 * (int)vke_dtype_size(dtype)), least = dtype == VKE_U8 ? 0 : -span / 2;
    return whole >= least && whole < least + span;
}

static const char *store_integer(vke_scalar number, vke_dtype dtype, void *numbers, int64_t index)
{
    if (!number.is_integer && number.real != trunc(number.real))
        return "is not a whole number";
    if (!number.is_integer && !dtype_holds(VKE_I64, number.real))
        return "is too large";
    int64_t integer = number.is_integer ? number.integer : (int64_t)number.real;
    if (dtype == VKE_I64)
        ((int64_t *)numbers)[index] = integer;
    else if (dtype_holds(dtype, (double)integer))
        ((int32_t *)numbers)[index] = (int32_t)integer;
    else
        return dtype == VKE_U8 && integer < 0 ? "is negative" : "is too large";
    return NULL;
}

// Of the two floats around `real`, the one with an odd last bit. Rounding that to 16 bits gives
// what rounding `real` would, which the nearest float does not always.
static float round_to_odd(double real)
{
    float nearest = (float)real;
    uint32_t bits = 0;
    memcpy(&bits, &nearest, sizeof bits);
    if (nearest == real || isnan(real) || (bits & 1))
        return nearest;
    return nextafterf(nearest, real > nearest ? INFINITY : -INFINITY);
}

static const char *store_real(double real, vke_dtype dtype, void *numbers, int64_t index)
{
    // The least magnitudes that round to infinity.
    static const double limits[] = {[VKE_F16] = 0x1.ffep15,
                                    [VKE_BF16] = 0x1.ffp127,
                                    [VKE_F32] = 0x1.ffffffp127,
                                    [VKE_C64] = 0x1.ffffffp127};
    if (dtype == VKE_F64 || dtype == VKE_C128)
        ((double *)numbers)[index] = real;
    else if (isfinite(real) && fabs(real) >= limits[dtype])
        return "is too large";
    else
        ((float *)numbers)[index] = host_dtype(dtype) == dtype ? (float)real : round_to_odd(real);
    return NULL;
}

const char *store_number(vke_scalar number, vke_dtype dtype, void *numbers, int64_t index)
{
    if (dtype_is_complex(dtype)) {
        const char *misfit = store_real(real_part(number), dtype, numbers, 2 * index);
        return misfit ? misfit : store_real(number.imaginary, dtype, numbers, 2 * index + 1);
    }
    if (number.imaginary != 0)
        return "is complex";
    return dtype_is_integer(dtype) ? store_integer(number, dtype, numbers, index)
                                   : store_real(real_part(number), dtype, numbers, index);
}
