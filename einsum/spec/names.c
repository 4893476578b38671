#include "einsum/spec/names.h"

#include "einsum/spec/tokens.h"

#include <string.h>

const struct name *names_find(const struct names *names, struct span span)
{
    size_t length = span.end - span.start;
    for (int index = 0; index < names->count; index++) {
        struct span own = names->each[index].span;
        if (own.end - own.start == length &&
            memcmp(names->text + own.start, names->text + span.start, length) == 0)
            return &names->each[index];
    }
    return NULL;
}

vke_status names_check_new(const struct names *names, struct span span, int operand_count)
{
    const char *text = names->text + span.start;
    size_t length = span.end - span.start;
    int64_t operand = operand_named(text, length);
    if (operand >= 0 && operand < operand_count)
        return fail_at(VKE_ERROR_SPEC, span, "%s is the name of operand %d: choose another",
                       quote_word(text, length).text, (int)operand);
    if (is_keyword(text, length))
        return fail_at(VKE_ERROR_SPEC, span,
                       "%s is the name of a function or another word of the language: choose "
                       "another",
                       quote_word(text, length).text);
    if (names_find(names, span))
        return fail_at(VKE_ERROR_SPEC, span, "the name %s is defined twice",
                       quote_word(text, length).text);
    return VKE_OK;
}

// Literals and positions take their type from what they join, unless an operand is among them, and
// a draw without brackets counts along the reductions around it.
vke_status names_add(struct arena *arena, struct names *names, const struct formula *formula,
                     struct name name)
{
    bool reads_operand = false, has_open_draw = false;
    name.last = formula->count - 1;
    for (const struct node *node = formula->nodes + name.first; node <= formula_root(formula);
         node++) {
        reads_operand |= node->kind == NODE_OPERAND || node->kind == NODE_ALL_OPERANDS;
        for (int place = 0; place < node->argument_count; place++)
            reads_operand |= node->arguments[place] < name.first; // of a shared name
        has_open_draw |= node->kind == NODE_RANDOM && !node->folded.labels;
    }
    name.is_shared = reads_operand && !has_open_draw;
    TRY(ARENA_GROW(arena, names->each, names->count));
    names->each[names->count++] = name;
    return VKE_OK;
}
