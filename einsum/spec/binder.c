#include "einsum/spec/binder.h"

#include <stdio.h>

struct quoted quote_name(const struct spec *spec, int name)
{
    const struct vocabulary *vocabulary = &spec->vocabulary;
    if (!vocabulary->text)
        return quote_character(name);
    return quote_word(vocabulary->text + vocabulary->words[name].start,
                      vocabulary->words[name].length);
}

struct quoted describe_label(const struct binder *binder, int label)
{
    struct quoted quoted;
    int name = label < binder->names.count ? binder->names.labels[label] : NAME_ELLIPSIS;
    if (name == NAME_ELLIPSIS)
        (void)snprintf(quoted.text, sizeof quoted.text, "axis %d of the ellipsis",
                       label - binder->names.count);
    else if (binder->spec->has_integer_labels)
        (void)snprintf(quoted.text, sizeof quoted.text, "label %d", name);
    else
        (void)snprintf(quoted.text, sizeof quoted.text, "%s %.72s",
                       vocabulary_is_number(&binder->spec->vocabulary, name) ? "the unnamed axis"
                                                                             : "label",
                       quote_name(binder->spec, name).text);
    return quoted;
}

unsigned node_kinds(const struct node *node)
{
    if (node->kind == NODE_REDUCTION)
        return reductions[node->reduction].kinds;
    return node->function ? functions[node->function].kinds : ~0U;
}

int term_named_rank(const struct term *term, bool *has_ellipsis)
{
    int rank = 0;
    for (int index = 0; index < term->count; index += 1 + term->subscripts[index].group_size)
        rank += term->subscripts[index].name != NAME_ELLIPSIS;
    for (int index = 0; has_ellipsis && index < term->count; index++)
        *has_ellipsis |= term->subscripts[index].name == NAME_ELLIPSIS;
    return rank;
}
