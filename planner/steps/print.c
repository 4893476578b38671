#include "planner/steps/steps.h"
#include "runtime/numbers.h"
#include "runtime/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    LETTERS = 26,
    FIRST_IDEOGRAPH = 0x4e00,
    // Shared subexpressions are written out each time, which could be without end.
    FORMULA_MAX_TEXT = 400,
};

struct printer {
    const struct listed_step *listed;
    struct label_set names;
    int *symbols;    // for each axis: what it is called, or 0 until it is first written
    int *order;      // room for the axes of one tensor
    int next_symbol; // counts through a-z, A-Z and the ideographs
    struct text formula;
};

static void append_axis(struct printer *printer, int axis, struct text *text)
{
    int *symbol = &printer->symbols[axis], label = printer->listed->labels[axis];
    bool is_named = label < printer->names.count;
    while (!is_named && (*symbol == 0 || labels_contain(printer->names, *symbol))) {
        int index = printer->next_symbol++;
        *symbol = index < LETTERS       ? 'a' + index
                  : index < 2 * LETTERS ? 'A' + index - LETTERS
                                        : FIRST_IDEOGRAPH + index;
    }
    char bytes[UTF8_MAX_BYTES];
    text_append(text, bytes, utf8_encode(is_named ? printer->names.labels[label] : *symbol, bytes));
}

// The slowest first.
static void append_axes_of(struct printer *printer, int tensor, struct text *text)
{
    const struct step *step = &printer->listed->step;
    int count = 0;
    for (int axis = 0; axis < step->axis_count; axis++) {
        if (step->axes[axis].strides[tensor] == 0)
            continue;
        int place = count++;
        for (; place > 0 &&
               axis_is_faster(&step->axes[printer->order[place - 1]], &step->axes[axis], tensor);
             place--)
            printer->order[place] = printer->order[place - 1];
        printer->order[place] = axis;
    }
    for (int place = 0; place < count; place++)
        append_axis(printer, printer->order[place], text);
}

// Conversions, and the ways into and out of a fold's own type, go unsaid.
static bool is_unsaid(const struct formula *region, const struct node *node, bool is_broadcast)
{
    if (node->function == FUNCTION_SCALED_SHARE)
        return is_broadcast && region->nodes[node->arguments[0]].kind == NODE_TOTAL;
    return node->kind == NODE_FUNCTION && !*functions[node->function].name &&
           (node->argument_count == 1 || node->function == FUNCTION_RANK);
}

// A broadcast's result has the folded labels too, so there they must be named.
static void append_fold_name(struct printer *printer)
{
    const struct step *step = &printer->listed->step;
    bool names_labels = step->kind == STEP_BROADCAST;
    text_format(&printer->formula, "%s%s", reductions[step->fold].name, names_labels ? "[" : "");
    for (int axis = 0; names_labels && axis < step->axis_count; axis++)
        if (step->axes[axis].is_folded)
            append_axis(printer, axis, &printer->formula);
    text_format(&printer->formula, "%s", names_labels ? "](" : "(");
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES
static void append_node(struct printer *printer, const struct formula *region, int index,
                        bool is_under_operator)
{
    struct text *text = &printer->formula;
    bool is_broadcast = region == &printer->listed->step.broadcast;
    const struct node *node = &region->nodes[index];
    while (is_unsaid(region, node, is_broadcast))
        node = &region->nodes[node->arguments[0]];
    const struct function *function = &functions[node->function];
    if (text->length > FORMULA_MAX_TEXT || text->failed) {
        text_format(text, "_");
    } else if (node->kind == NODE_OPERAND) {
        text_format(text, "%c", 'a' + node->slot - printer->listed->step.result_count);
    } else if (node->kind == NODE_CONSTANT) {
        text_format(text, "%g", node->number.real);
    } else if (node->kind == NODE_TOTAL) {
        if (!is_broadcast)
            append_fold_name(printer);
        append_node(printer, region - 1, region[-1].count - 1, is_broadcast && is_under_operator);
        text_format(text, "%s", is_broadcast ? "" : ")");
    } else if (node->kind == NODE_WHOLE_POWER) {
        append_node(printer, region, node->arguments[0], true);
        text_format(text, " ^ %d", node->slot);
    } else if (function->notation == NOTATION_OPERATOR) {
        text_format(text, "%s", is_under_operator ? "(" : "");
        if (node->argument_count == 2)
            append_node(printer, region, node->arguments[0], true);
        text_format(text, node->argument_count == 2 ? " %s " : "%s", function->name);
        append_node(printer, region, node->arguments[node->argument_count - 1], true);
        text_format(text, "%s", is_under_operator ? ")" : "");
    } else {
        text_format(text, "%s", *function->name ? function->name : function->glsl);
        for (int place = 0; place < node->argument_count; place++) {
            text_format(text, "%s", place > 0 ? ", " : "(");
            append_node(printer, region, node->arguments[place], false);
        }
        text_format(text, ")");
    }
}

void step_print(const struct listed_step *listed, struct label_set names, struct text *text)
{
    static const char *const implied[] = {"a", "a * b", "sum(a)", "sum(a * b)"};
    const struct step *step = &listed->step;
    int *room = calloc(2 * (size_t)step->axis_count + 1, sizeof *room);
    text->failed |= !room;
    if (!room)
        return;
    struct printer printer = {listed, names, room, room + step->axis_count};
    for (int tensor = step->result_count; tensor < step->tensor_count; tensor++) {
        text_format(text, "%s", tensor > step->result_count ? "," : "");
        append_axes_of(&printer, tensor, text);
    }
    text_format(text, "->");
    append_axes_of(&printer, 0, text);

    const struct formula *last = step->kind == STEP_BROADCAST ? &step->broadcast : &step->finish;
    append_node(&printer, last, last->count - 1, false);
    bool is_said = !(text->failed |= printer.formula.failed);
    for (int index = 0; is_said && index < COUNT_OF(implied); index++)
        is_said = strcmp(printer.formula.data, implied[index]) != 0;
    if (is_said)
        text_format(text, "; %s", printer.formula.data);
    text_free(&printer.formula);
    free(room);
}
