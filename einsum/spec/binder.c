#include "einsum/spec/binder.h"

#include "runtime/numbers.h"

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

vke_status bracket_range(const struct binder *binder, const struct bracket *written, int left_out,
                         int64_t *low, int64_t *high)
{
    *low = *high = written->constant;
    for (int index = 0; index < written->factor_count; index++) {
        int label = labels_find(binder->names, written->factors[index].label);
        int64_t factor = written->factors[index].stride;
        int64_t steps = label == left_out ? 0 : larger(binder->extents[label] - 1, 0);
        if (saturating_product(magnitude(factor), steps) > BRACKET_MAX_POSITION)
            return fail_far_position(written->span);
        *(factor < 0 ? low : high) += factor * steps;
    }
    return larger(-*low, *high) > BRACKET_MAX_POSITION ? fail_far_position(written->span) : VKE_OK;
}

int term_bracket_axis(const struct term *term, int rank, int number)
{
    int axis = 0;
    for (const struct subscript *subscript = term->subscripts;
         subscript->start != term->brackets[number].span.start;
         subscript += 1 + subscript->group_size)
        axis += subscript->name == NAME_ELLIPSIS ? rank - term_named_rank(term, NULL) : 1;
    return axis;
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
