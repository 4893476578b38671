#include "commands/choices.h"

bool complete_dtype(struct call *call, struct value *choices)
{
    size_t count = 0;
    while (vke_dtype_name((vke_dtype)count))
        count++;
    TRY(call_open_record(call, count, choices));
    for (vke_dtype dtype = 0; dtype < count; dtype++) {
        const char *kind = dtype_is_complex(dtype)   ? "complex"
                           : dtype_is_integer(dtype) ? "integer"
                                                     : "floating point";
        value_add_field(
            choices, vke_dtype_name(dtype),
            value_string(call_print(call, "%zu-bit %s", 8 * vke_dtype_size(dtype), kind)));
    }
    return true;
}

static bool complete_term(struct call *call, vke_term_kind kind, struct value *choices)
{
    TRY(call_open_record(call, vke_term_count(), choices));
    for (int index = 0; index < vke_term_count(); index++) {
        const vke_term *term = vke_term_get(index);
        if (term->kind == kind && term->example_operands == 1)
            value_add_field(choices, term->name, value_string(term->description));
    }
    return true;
}

bool complete_function(struct call *call, struct value *choices)
{
    return complete_term(call, VKE_TERM_FUNCTION, choices);
}

bool complete_reduction(struct call *call, struct value *choices)
{
    return complete_term(call, VKE_TERM_REDUCTION, choices);
}
