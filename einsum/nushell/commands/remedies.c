#include "commands/remedies.h"

#include "commands/cell.h"

#include <inttypes.h>

// These are sets of bytes, which is exact enough for giving advice.
#define GROUP_MARKS ".' \u00a0\u2009\u202f\u2019"
#define SIGNS "+-\u2212"
#define UNITS "%$\u20ac\u00a3\u00a5"
#define SEPARATORS ";\t|"

#define SEPARATOR_REMEDY                                                                           \
    "the columns were not split: name the separator, as in `open --raw data.csv | from csv "       \
    "--separator ';'`, or use `from tsv`"
#define TITLE_REMEDY                                                                               \
    "skip the lines above it, as in `open --raw data.csv | lines | compact --empty | skip "        \
    "%" PRId64 " | to text | from csv`"

// Figures with a comma among them, or that end in a group of three after a point or a space.
static bool has_local_marks(const char *text)
{
    bool ends_in_group = false;
    for (const char *next = text; *next; next++) {
        TRY(strchr(FIGURES GROUP_MARKS SIGNS ",eE", *next));
        if (strchr(GROUP_MARKS, *next) && strspn(next + 1, FIGURES) > 0)
            ends_in_group = next > text && strspn(next + 1, FIGURES) == 3;
    }
    return ends_in_group || (strchr(text, ',') && strpbrk(text, FIGURES));
}

// Figures with a currency or a percent sign, or negative as accountants write them.
static bool is_decorated(const char *text)
{
    bool has_unit = strpbrk(text, "%$(") || strstr(text, "\u20ac") || strstr(text, "\u00a3") ||
                    strstr(text, "\u00a5");
    return has_unit && strpbrk(text, FIGURES) &&
           text[strspn(text, FIGURES GROUP_MARKS SIGNS UNITS ",()")] == '\0';
}

bool looks_numeric(const char *text)
{
    // Spreadsheets mark a number that is kept as text with an apostrophe.
    struct value unmarked = value_string(text + (*text == '\''));
    return has_local_marks(text) || is_decorated(text) ||
           number_from_text(&unmarked, &(vke_scalar){0});
}

static const char *remedy_for_marks(struct call *call, const char *each)
{
    return call_print(
        call,
        "say what the commas and points mean.\n"
        "For a decimal comma, as in 1.250,5: keep every cell as text, or 1.250 becomes 1.25. Read "
        "the file again with its separator, as in `open --raw data.csv | from csv --separator ';' "
        "--no-infer`, and then use `vulkan matrix from-nu --decimal-comma`.\n"
        "For marks that group thousands, as in 1,250.5: use `%s { into string | str replace --all "
        "--regex \"[,'\u2019\\\\s]\" '' }`",
        each);
}

const char *remedy_for_text(struct call *call, const struct nested *nested, int64_t row,
                            const char *column, const char *text)
{
    const char *each = column ? call_print(call, "update '%s'", column) : "each";
    if (column && strpbrk(column, SEPARATORS) && strpbrk(text, SEPARATORS))
        return SEPARATOR_REMEDY;
    if (nested->has_decimal_comma && strchr(text, '.') && !is_decorated(text))
        return "with --decimal-comma a point stands only before each group of three figures, as in "
               "1.250,5: mend the cell, or leave the flag out";
    if (has_local_marks(text))
        return remedy_for_marks(call, column ? "update cells" : each);
    if (looks_numeric(text))
        return call_print(call,
                          "keep the number alone, with `%s { into string | str replace '(' '-' | "
                          "str replace --all --regex '[^-0-9.,]' '' }`",
                          each);
    if (!column)
        return "convert the text to a number, or name it with --missing and pass --fill";
    return call_print(
        call,
        "%s with `reject '%s'`.\n"
        "If the text stands for a missing value, pass --missing ['%.80s'] and --fill to `vulkan "
        "matrix from-nu`.\n"
        "If the row holds units or notes, leave it out with `drop nth %" PRId64
        "`. If it is the real header, " TITLE_REMEDY,
        nested->leaves_out_text
            ? "the column mixes text with numbers: mend the cell, or leave the column out"
            : "leave out all columns of text with `vulkan matrix from-nu --numeric`, or this one",
        column, text, row, row + 1);
}

const char *remedy_for_columns(struct call *call, const char *column)
{
    return strpbrk(column, SEPARATORS)
               ? SEPARATOR_REMEDY
               : call_print(
                     call,
                     "name the file's separator, as in `open --raw data.csv | from csv --separator "
                     "';'`. If a title precedes the header, " TITLE_REMEDY,
                     (int64_t)1);
}
