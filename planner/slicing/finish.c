#include "planner/slicing/finish.h"

#include "runtime/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NODES = 48, // with a named part counted each time that it is used
    DECIMALS = 16,   // after the first digit, which tell any two doubles apart
};

// NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_NODES
static bool is_finish(const struct formula *formula, int index, int *fold, int *nodes)
{
    const struct node *node = &formula->nodes[index];
    if (++*nodes > MOST_NODES || !type_is_floating(node->type))
        return false;
    // Each use of a name has a copy of its nodes.
    if (node->kind == NODE_REDUCTION) {
        const struct node *known = *fold < 0 ? node : &formula->nodes[*fold];
        *fold = (int)((known < node ? known : node) - formula->nodes);
        return known->span.start == node->span.start && known->span.end == node->span.end &&
               known->reduction == node->reduction && known->type == node->type;
    }
    if (node->kind == NODE_CONSTANT)
        return isfinite(node->number.real);
    enum notation notation = functions[node->function].notation;
    bool is = node->kind == NODE_WHOLE_POWER ||
              (node->kind == NODE_FUNCTION &&
               (notation == NOTATION_OPERATOR || notation == NOTATION_CALL));
    for (int place = 0; is && place < node->argument_count; place++)
        is = is_finish(formula, node->arguments[place], fold, nodes);
    return is;
}

int finish_find_fold(const struct formula *formula)
{
    int fold = -1, nodes = 0;
    return is_finish(formula, formula->count - 1, &fold, &nodes) ? fold : -1;
}

// Without a decimal point, which the locale would choose.
static void write_number(double number, struct text *text)
{
    char digits[64];
    (void)snprintf(digits, sizeof digits, "%.*e", DECIMALS, fabs(number));
    const char *exponent = strrchr(digits, 'e');
    text_format(text, "%s%c%.*se%ld", signbit(number) ? "-" : "", digits[0], DECIMALS,
                exponent - DECIMALS, strtol(exponent + 1, NULL, 10) - DECIMALS);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_NODES
static void write_node(const struct formula *formula, int index, struct text *text)
{
    const struct node *node = &formula->nodes[index];
    const struct function *function = &functions[node->function];
    bool is_infix = function->notation == NOTATION_OPERATOR && node->argument_count == 2;
    text_format(text, "(%s(", is_infix ? "" : function->name);
    if (node->kind == NODE_CONSTANT)
        write_number(node->number.real, text);
    else if (node->kind == NODE_REDUCTION)
        text_format(text, "a");
    for (int place = 0; node->kind != NODE_REDUCTION && place < node->argument_count; place++) {
        text_format(text, " %s ", place == 0 ? "" : is_infix ? function->name : ",");
        write_node(formula, node->arguments[place], text);
    }
    text_format(text, ")");
    if (node->kind == NODE_WHOLE_POWER)
        text_format(text, "^%lld", (long long)node->number.whole);
    text_format(text, ")");
}

vke_status finish_write_spec(struct arena *arena, const struct formula *formula, const char **spec)
{
    struct text text = {0};
    text_format(&text, "...->...; ");
    write_node(formula, formula->count - 1, &text);
    vke_status status =
        text.failed ? fail_host_memory() : ARENA_COPY(arena, *spec, text.data, text.length);
    text_free(&text);
    return status;
}
