#include "protocol/response.h"

#include "protocol/send_array.h"
#include "protocol/write_value.h"

// Nushell accepts only its own version. Echoing it lets one program serve them all.
void send_hello(const char *nushell_version)
{
    struct writer *writer = writer_begin();
    write_values_for(nushell_version);
    write_variant(writer, "Hello");
    write_map(writer, 3);
    write_entry(writer, "protocol", "nu-plugin");
    write_entry(writer, "version", nushell_version);
    write_text(writer, "features");
    write_array(writer, 0);
    writer_end(writer);
}

// Counts through all the groups. Null beyond the last command.
static const struct command *command_at(const struct plugin *plugin, size_t index)
{
    for (const struct command *const *group = plugin->groups; *group; group++)
        for (const struct command *command = *group; command->name; command++)
            if (index-- == 0)
                return command;
    return NULL;
}

// Null if the plugin has none of that name.
static const struct command *find_command(const struct plugin *plugin, const char *name)
{
    const struct command *command = NULL;
    for (size_t index = 0; (command = command_at(plugin, index)); index++)
        if (strcmp(command->name, name) == 0)
            break;
    return command;
}

static bool run_command(const struct plugin *plugin, struct call *call, struct value *result)
{
    const struct command *command = find_command(plugin, call->request->name);
    if (command)
        return check_arguments(call, command) && command->run(call, result);
    return refuse(call, call->head, "Unknown command", "the plugin has no such command") ||
           advise(call, "run `plugin add` again, to refresh Nushell's list of its commands");
}

// Leaves the result nothing where Nushell is to offer what it would without us.
static bool complete(const struct plugin *plugin, struct call *call, struct value *result)
{
    const struct command *command = find_command(plugin, call->request->name);
    const struct value *wanted = &call->request->operand;
    int64_t position = 0;
    for (int index = 0; command && index < MAX_PARAMETERS; index++) {
        const struct parameter *parameter = &command->parameters[index];
        bool is_wanted =
            parameter->role == FLAG
                ? wanted->kind == VALUE_STRING && strcmp(parameter->name, wanted->text) == 0
                : wanted->kind == VALUE_INT && wanted->integer == position++;
        if (is_wanted && parameter->complete)
            return parameter->complete(call, result);
    }
    return true;
}

bool perform(const struct plugin *plugin, struct call *call, struct value *result)
{
    enum message_kind kind = call->request->kind;
    if (kind == MESSAGE_UNKNOWN_CALL)
        return refuse(call, call->head, "Unsupported call", "the plugin does not know this call");
    if (kind == MESSAGE_RUN)
        return run_command(plugin, call, result);
    if (kind == MESSAGE_COMPLETION)
        return complete(plugin, call, result);
    return kind < MESSAGE_DROPPED || plugin->serve_value(call, result);
}

static void write_commands(struct writer *writer, const struct plugin *plugin)
{
    size_t count = 0;
    while (command_at(plugin, count))
        count++;
    write_variant(writer, "Signature");
    write_array(writer, count);
    for (size_t index = 0; index < count; index++)
        write_command(writer, command_at(plugin, index));
}

static void write_pipeline(struct writer *writer, const struct call *call,
                           const struct value *value)
{
    write_variant(writer, "PipelineData");
    if (value->kind == VALUE_NOTHING) {
        write_text(writer, "Empty");
        return;
    }
    if (value->kind == VALUE_ARRAY) {
        write_array_header(writer, call, value->array);
        return;
    }
    write_variant(writer, "Value");
    write_array(writer, 2);
    write_value(writer, value, call->head);
    write_nil(writer);
}

static void write_choices(struct writer *writer, const struct value *choices)
{
    write_variant(writer, "CompletionItems");
    if (choices->kind == VALUE_NOTHING)
        write_nil(writer);
    else
        write_array(writer, choices->count);
    for (uint32_t index = 0; index < choices->count; index++) {
        write_map(writer, 3);
        write_entry(writer, "value", choices->fields[index].name);
        write_entry(writer, "description", choices->fields[index].value.text);
        write_text(writer, "append_whitespace");
        write_bool(writer, true);
    }
}

static void write_result(struct writer *writer, const struct plugin *plugin,
                         const struct call *call, const struct value *result)
{
    switch (call->request->kind) {
    case MESSAGE_METADATA:
        write_variant(writer, "Metadata");
        write_variant(writer, "version");
        write_text(writer, plugin->version);
        break;
    case MESSAGE_SIGNATURE:
        write_commands(writer, plugin);
        break;
    case MESSAGE_COMPLETION:
        write_choices(writer, result);
        break;
    case MESSAGE_ORDERING:
        write_variant(writer, "Ordering");
        if (result->truth)
            write_text(writer, "Equal");
        else
            write_nil(writer);
        break;
    case MESSAGE_SAVE:
        write_text(writer, "Ok");
        break;
    default:
        write_pipeline(writer, call, result);
    }
}

void respond(const struct plugin *plugin, const struct call *call, const struct value *result)
{
    struct writer *writer = writer_begin();
    write_variant(writer, "CallResponse");
    write_array(writer, 2);
    write_integer(writer, call->request->id);
    if (result) {
        write_result(writer, plugin, call, result);
    } else {
        write_variant(writer, "Error");
        write_failure(writer, &call->failure);
    }
    writer_end(writer);
    if (result && is_streamed(result))
        send_rows(call, result->array);
}
