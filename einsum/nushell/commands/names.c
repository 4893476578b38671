#include "commands/names.h"

bool named_flag(struct call *call, const char *flag, const struct named *table, int *value)
{
    const struct value *given = call_flag(call, flag);
    const char *known = "";
    for (const struct named *row = table; given && row->name; row++) {
        if (strcmp(row->name, given->text) == 0) {
            *value = row->value;
            return true;
        }
        if (row->description)
            known = call_print(call, "%s%s%s", known, *known ? ", " : "", row->name);
    }
    return !given || refuse(call, given->span, "Invalid argument", "expected one of %s", known);
}

bool complete_named(struct call *call, const struct named *table, struct value *choices)
{
    size_t count = 0;
    while (table[count].name)
        count++;
    TRY(call_open_record(call, count, choices));
    for (const struct named *row = table; row->name; row++)
        if (row->description)
            value_add_field(choices, row->name, value_string(row->description));
    return true;
}

static const struct named reductions[] = {
    {"sum", VKE_REDUCE_SUM, "Sum"},
    {"prod", VKE_REDUCE_PROD, "Product"},
    {"mean", VKE_REDUCE_MEAN, "Average"},
    {"max", VKE_REDUCE_MAX, "Greatest element"},
    {"min", VKE_REDUCE_MIN, "Least element"},
    {"logsumexp", VKE_REDUCE_LOGSUMEXP, "log(sum(exp(a))), stable"},
    {"add", VKE_REDUCE_SUM},
    {"avg", VKE_REDUCE_MEAN},
    {"amax", VKE_REDUCE_MAX},
    {"amin", VKE_REDUCE_MIN},
    {0},
};

bool reduce_flag(struct call *call, int *reduction)
{
    return named_flag(call, "reduce", reductions, reduction);
}

bool complete_reduce(struct call *call, struct value *choices)
{
    return complete_named(call, reductions, choices);
}
