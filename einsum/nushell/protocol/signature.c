// Describing a command to Nushell, and holding a call to that description.
#include "protocol/command.h"
#include "protocol/write_value.h"

#define KIND(name) (1U << VALUE_##name)

static const struct type_facts {
    const char *tag, *item_tag; // on the wire
    const char *phrase;         // in messages
    unsigned kinds, item_kinds;
} types[] = {
    [TYPE_ANY] = {"Any", NULL, "a value", ~0U},
    [TYPE_NOTHING] = {"Nothing", NULL, "a bool", KIND(BOOL)},
    [TYPE_INT] = {"Int", NULL, "an int", KIND(INT)},
    [TYPE_NUMBER] = {"Number", NULL, "a number", KIND(INT) | KIND(FLOAT)},
    [TYPE_STRING] = {"String", NULL, "a string", KIND(STRING)},
    [TYPE_DURATION] = {"Duration", NULL, "a duration", KIND(DURATION)},
    [TYPE_FILESIZE] = {"Filesize", NULL, "a filesize", KIND(FILESIZE)},
    [TYPE_INTS] = {"List", "Int", "a list of ints", KIND(LIST), KIND(INT)},
    [TYPE_STRINGS] = {"List", "String", "a list of strings", KIND(LIST), KIND(STRING)},
    [TYPE_LIST] = {"List", "Any", "a list", KIND(LIST), ~0U},
    [TYPE_RECORD] = {"Record", NULL, "a record", KIND(RECORD)},
    [TYPE_BINARY] = {"Binary"},
    [TYPE_TABLE] = {"Table"},
    [TYPE_PATH] = {"Filepath", NULL, "a path", KIND(STRING)},
    [TYPE_CUSTOM] = {"Custom", CUSTOM_TYPE_NAME},
};

static const struct parameter help_flag = {FLAG, "help", TYPE_NOTHING,
                                           "Display the help message for this command", 'h'};

static void write_type(struct writer *writer, enum type type)
{
    if (type == TYPE_CUSTOM && !can_declare_custom_type())
        type = TYPE_ANY;
    if (types[type].item_tag) {
        write_variant(writer, types[type].tag);
        write_text(writer, types[type].item_tag);
    } else if (type == TYPE_RECORD || type == TYPE_TABLE) {
        write_variant(writer, types[type].tag);
        write_array(writer, 0);
    } else {
        write_text(writer, types[type].tag);
    }
}

static void write_parameter(struct writer *writer, const struct parameter *parameter)
{
    bool is_flag = parameter->role == FLAG;
    write_map(writer, is_flag ? 5 : 3);
    write_entry(writer, is_flag ? "long" : "name", parameter->name);
    write_entry(writer, "desc", parameter->description);
    write_text(writer, is_flag ? "arg" : "shape");
    if (parameter->type == TYPE_NOTHING)
        write_nil(writer);
    else
        write_type(writer, parameter->type);
    if (!is_flag)
        return;
    write_text(writer, "required");
    write_bool(writer, false);
    write_text(writer, "short");
    if (parameter->letter)
        write_sized_text(writer, &parameter->letter, 1);
    else
        write_nil(writer);
}

static void write_parameters(struct writer *writer, const char *key, const struct command *command,
                             unsigned role)
{
    const struct parameter *chosen[MAX_PARAMETERS + 1] = {&help_flag};
    size_t count = role == FLAG;
    for (int index = 0; index < MAX_PARAMETERS && command->parameters[index].name; index++)
        if (command->parameters[index].role == role)
            chosen[count++] = &command->parameters[index];
    write_text(writer, key);
    if (role != REST)
        write_array(writer, count);
    else if (count == 0)
        write_nil(writer);
    for (size_t index = 0; index < count; index++)
        write_parameter(writer, chosen[index]);
}

static void write_words(struct writer *writer, const char *words)
{
    size_t count = 1;
    for (const char *next = words; *next; next++)
        count += *next == ' ';
    write_array(writer, count);
    for (; count > 0; count--) {
        size_t length = strcspn(words, " ");
        write_sized_text(writer, words, length);
        words += length + 1;
    }
}

static void write_signature(struct writer *writer, const struct command *command)
{
    static const char *const switches[] = {"allow_variants_without_examples", "is_filter",
                                           "creates_scope", "allows_unknown_args"};
    write_map(writer, 14);
    write_entry(writer, "name", command->name);
    write_entry(writer, "description", command->description);
    write_entry(writer, "extra_description", command->details ? command->details : "");
    write_entry(writer, "category", "Math");
    write_text(writer, "search_terms");
    write_words(writer, command->search_terms);
    write_parameters(writer, "required_positional", command, REQUIRED);
    write_parameters(writer, "optional_positional", command, OPTIONAL);
    write_parameters(writer, "rest_positional", command, REST);
    write_parameters(writer, "named", command, FLAG);
    write_text(writer, "input_output_types");
    write_array(writer, 1);
    write_array(writer, 2);
    write_type(writer, command->input);
    write_type(writer, command->output);
    for (size_t index = 0; index < sizeof switches / sizeof *switches; index++) {
        write_text(writer, switches[index]);
        write_bool(writer, false);
    }
}

static void write_example(struct writer *writer, const struct example *example)
{
    struct pool pool = {0};
    struct value result;
    bool has_result = example->result && parse_literal(&pool, example->result, &result);
    write_map(writer, has_result ? 3 : 2);
    write_entry(writer, "example", example->source);
    write_entry(writer, "description", example->description);
    if (has_result) {
        write_text(writer, "result");
        write_value(writer, &result, (struct source_span){0});
    }
    pool_free(&pool);
}

void write_command(struct writer *writer, const struct command *command)
{
    size_t count = 0;
    while (count < MAX_EXAMPLES && command->examples[count].source)
        count++;
    write_map(writer, 2);
    write_text(writer, "sig");
    write_signature(writer, command);
    write_text(writer, "examples");
    write_array(writer, count);
    for (size_t index = 0; index < count; index++)
        write_example(writer, &command->examples[index]);
}

static bool check_value(struct call *call, const struct value *value, enum type type,
                        unsigned kinds)
{
    if (value->kind == VALUE_ERROR)
        return call_pass_on(call, value->failure);
    if (!(kinds >> value->kind & 1))
        return refuse(call, value->span, "Invalid argument", "expected %s", types[type].phrase);
    if (value->kind == VALUE_STRING && strlen(value->text) != value->count)
        return refuse(call, value->span, "Invalid argument", "the text holds a zero byte");
    return true;
}

static bool check_argument(struct call *call, const struct parameter *parameter,
                           const struct value *value)
{
    const struct type_facts *facts = &types[parameter->type];
    if (!value)
        return parameter->role != REQUIRED ||
               refuse(call, call->head, "Missing argument", "`%s` is required", parameter->name);
    if (value->kind == VALUE_NOTHING && (parameter->role == OPTIONAL || parameter->role == FLAG))
        return true;
    TRY(check_value(call, value, parameter->type, facts->kinds));
    for (uint32_t index = 0; facts->item_kinds && index < value->count; index++)
        TRY(check_value(call, &value->items[index], parameter->type, facts->item_kinds));
    return true;
}

bool check_arguments(struct call *call, const struct command *command)
{
    const struct value *arguments = &call->request->arguments;
    uint32_t next = 0;
    for (int index = 0; index < MAX_PARAMETERS && command->parameters[index].name; index++) {
        const struct parameter *parameter = &command->parameters[index];
        if (parameter->role == FLAG)
            TRY(check_argument(call, parameter, call_flag(call, parameter->name)));
        else if (parameter->role != REST)
            TRY(check_argument(call, parameter,
                               next < arguments->count ? &arguments->items[next++] : NULL));
        while (parameter->role == REST && next < arguments->count)
            TRY(check_argument(call, parameter, &arguments->items[next++]));
    }
    // Nushell keeps signatures in its registry, which may be those of another release.
    return next == arguments->count ||
           refuse(call, arguments->items[next].span, "Extra argument", "the command takes no more");
}
