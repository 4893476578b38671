// The formula language's terms, as a table.
#include "commands/commands.h"

static const char *example_of(struct call *call, const vke_term *term)
{
    static const char *const vectors[] = {"[0.25 1]", " [2 1]", " [3 4]"};
    int count = term->example_operands;
    const char *first = term->example_rank == 2 ? "[[3 1] [2 4]]" : vectors[0];
    return call_print(call, "%s%svulkan matrix einsum '%s'%s%s", count > 0 ? first : "",
                      count > 0 ? " | " : "", term->example, count > 1 ? vectors[1] : "",
                      count > 2 ? vectors[2] : "");
}

static bool run_functions(struct call *call, struct value *result)
{
    static const char *const kinds[] = {
        [VKE_TERM_OPERATOR] = "operator",   [VKE_TERM_FUNCTION] = "function",
        [VKE_TERM_REDUCTION] = "reduction", [VKE_TERM_ALONG] = "along",
        [VKE_TERM_SOURCE] = "source",
    };
    TRY(call_list(call, vke_term_count(), result));
    for (int index = 0; index < vke_term_count(); index++) {
        const vke_term *term = vke_term_get(index);
        TRY(CALL_RECORD(call, &result->items[index], {"name", value_string(term->name)},
                        {"kind", value_string(kinds[term->kind])},
                        {"example", value_string(example_of(call, term))},
                        {"description", value_string(term->description)}));
    }
    return true;
}

const struct command glossary_commands[] = {
    {.name = "vulkan matrix functions",
     .description = "List the operators, functions and reductions of the formula language.",
     .details = "Formulas go in `einsum`, `map` and `reduce`. The kind `along` works along a label "
                "and leaves an axis.",
     .search_terms = "ufunc formula reference operators reductions exp log sqrt tanh relu where",
     .input = TYPE_NOTHING,
     .output = TYPE_TABLE,
     .examples = {{"Find the logarithms",
                   "vulkan matrix functions | where kind == function and name =~ log | get name",
                   "[log log1p log2 log10]"}},
     .run = run_functions},
    {0},
};
