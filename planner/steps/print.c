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
    struct label_names names;
    int *symbols;    // for each axis: what it is called, or 0 until it is first written
    int *order;      // room for the axes of one tensor
    int next_symbol; // counts through a-z, A-Z and the ideographs
    struct text formula;
};

static bool is_taken(const struct label_names *names, int symbol)
{
    char bytes[UTF8_MAX_BYTES + 1] = {0};
    utf8_encode(symbol, bytes);
    for (int label = 0; label < names->word_count; label++)
        if (names->words[label] && strcmp(names->words[label], bytes) == 0)
            return true;
    return labels_contain(names->characters, symbol);
}

// Words are parted by spaces from what `follows` another axis.
static void append_axis(struct printer *printer, int axis, bool follows, struct text *text)
{
    const struct label_names *names = &printer->names;
    int *symbol = &printer->symbols[axis], label = printer->listed->labels[axis];
    text_format(text, "%s", follows && names->words ? " " : "");
    if (label < names->word_count && names->words[label]) {
        text_format(text, "%s", names->words[label]);
        return;
    }
    bool is_named = label < names->characters.count;
    while (!is_named && (*symbol == 0 || is_taken(names, *symbol))) {
        int index = printer->next_symbol++;
        *symbol = index < LETTERS       ? 'a' + index
                  : index < 2 * LETTERS ? 'A' + index - LETTERS
                                        : FIRST_IDEOGRAPH + index;
    }
    char bytes[UTF8_MAX_BYTES];
    text_append(text, bytes,
                utf8_encode(is_named ? names->characters.labels[label] : *symbol, bytes));
}

// The slowest first.
static void append_axes_of(struct printer *printer, int tensor, struct text *text)
{
    const struct step *step = &printer->listed->step;
    int count = 0;
    for (int axis = 0; axis < step->axis_count + step->inner_count; axis++) {
        if (step_axis_at(step, axis)->strides[tensor] == 0)
            continue;
        int place = count++;
        for (; place > 0 && axis_is_faster(step_axis_at(step, printer->order[place - 1]),
                                           step_axis_at(step, axis), tensor);
             place--)
            printer->order[place] = printer->order[place - 1];
        printer->order[place] = axis;
    }
    for (int place = 0; place < count; place++)
        append_axis(printer, printer->order[place], place > 0, text);
}

// Conversions, and the ways into and out of a fold's own type, go unsaid.
static bool is_unsaid(const struct step *step, const struct formula *region,
                      const struct node *node)
{
    bool is_broadcast = region == &step->broadcast;
    if (node->function == FUNCTION_SCALED_SHARE || node->function == FUNCTION_LOG_SHARE)
        return is_broadcast && region->nodes[node->arguments[0]].kind == NODE_TOTAL;
    if (node->function == FUNCTION_VALUE_OF && reductions[step->fold].order != ORDER_NONE)
        return true;
    return node->kind == NODE_FUNCTION && !*functions[node->function].name &&
           (node->argument_count == 1 || node->function == FUNCTION_RANK);
}

// Where a step has more than a lone fold, the labels must be named. `depth` is an axis, or -1.
static void append_fold_name(struct printer *printer, enum reduction_id fold, int depth)
{
    const struct step *step = &printer->listed->step;
    bool names_labels =
        step->kind == STEP_BROADCAST || step->inner_count > 0 || step_has_order(step);
    text_format(&printer->formula, "%s%s", reductions[fold].name, names_labels ? "[" : "");
    if (depth >= 0)
        append_axis(printer, depth, false, &printer->formula);
    for (int axis = 0, count = 0; names_labels && depth < 0 && axis < step->axis_count; axis++)
        if (step->axes[axis].is_folded)
            append_axis(printer, axis, count++ > 0, &printer->formula);
    for (int axis = 0, count = 0; depth < 0 && axis < step->axis_count; axis++) {
        if (step->axes[axis].place_stride == 0 || reduction_keeps_labels(&reductions[fold]))
            continue;
        text_format(&printer->formula, "%s", count == 0 ? "->" : "");
        append_axis(printer, axis, count++ > 0, &printer->formula);
    }
    text_format(&printer->formula, "%s", names_labels ? "](" : "(");
}

static void append_fold_name_of(struct printer *printer, const struct formula *finish)
{
    const struct step *step = &printer->listed->step;
    int inner = (int)(finish - step->regions) / 2;
    if (inner >= STEP_MAX_INNER)
        append_fold_name(printer, step->fold, -1);
    else
        append_fold_name(printer, step->inner_folds[inner],
                         step->kind == STEP_NESTED ? step->axis_count + inner : -1);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES
static void append_node(struct printer *printer, const struct formula *region, int index,
                        bool is_under_operator)
{
    struct text *text = &printer->formula;
    bool is_broadcast = region == &printer->listed->step.broadcast;
    const struct node *node = &region->nodes[index];
    while (is_unsaid(&printer->listed->step, region, node))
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
            append_fold_name_of(printer, region);
        append_node(printer, region - 1, region[-1].count - 1, is_broadcast && is_under_operator);
        text_format(text, "%s", is_broadcast ? "" : ")");
    } else if (node->kind == NODE_INNER) {
        const struct step *step = &printer->listed->step;
        const struct formula *finish = &step->regions[2 * node->slot + 1];
        bool is_weight = step->weighs_by_softmax && node->slot == step->inner_count - 1;
        if (is_weight)
            append_fold_name(printer, REDUCTION_SOFTMAX, -1);
        append_node(printer, finish, finish->count - 1, is_under_operator && !is_weight);
        text_format(text, "%s", is_weight ? ")" : "");
    } else if (node->kind == NODE_WHOLE_POWER) {
        append_node(printer, region, node->arguments[0], true);
        text_format(text, " ^ %d", node->slot);
    } else if (function->notation == NOTATION_OPERATOR) {
        text_format(text, "%s", is_under_operator ? "(" : "");
        if (node->argument_count == 2)
            append_node(printer, region, node->arguments[0], true);
        text_format(text, node->argument_count == 2 ? " %s " : "%s", function->name);
        text_format(text, "%s", node->function == FUNCTION_NOT ? " " : "");
        append_node(printer, region, node->arguments[node->argument_count - 1], true);
        text_format(text, "%s", is_under_operator ? ")" : "");
    } else {
        text_format(text, "%s", *function->name ? function->name : function->glsl);
        int shown = node->argument_count - (node->function == FUNCTION_LOOK_UP); // not its bound
        for (int place = 0; place < shown; place++) {
            text_format(text, "%s", place > 0 ? ", " : "(");
            append_node(printer, region, node->arguments[place], false);
        }
        text_format(text, ")");
    }
}

void step_print(const struct listed_step *listed, struct label_names names, struct text *text)
{
    static const char *const implied[] = {"a", "a * b", "sum(a)", "sum(a * b)"};
    const struct step *step = &listed->step;
    size_t axis_count = (size_t)step->axis_count + STEP_MAX_INNER;
    int *room = calloc(2 * axis_count, sizeof *room);
    text->failed |= !room;
    if (!room)
        return;
    struct printer printer = {listed, names, room, room + axis_count};
    text_format(text, "%s", names.words ? "{" : "");
    for (int tensor = step->result_count; tensor < step->tensor_count; tensor++) {
        if (tensor > step->result_count)
            text_format(text, names.words ? ", " : ",");
        append_axes_of(&printer, tensor, text);
    }
    text_format(text, names.words ? " -> " : "->");
    append_axes_of(&printer, 0, text);
    text_format(text, "%s", names.words ? "}" : "");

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
