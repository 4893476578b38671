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

static bool run_command(const struct plugin *plugin, struct call *call, struct value *result)
{
    const struct command *command = NULL;
    for (size_t index = 0; (command = command_at(plugin, index)); index++)
        if (strcmp(command->name, call->request->name) == 0)
            return check_arguments(call, command) && command->run(call, result);
    return refuse(call, call->head, "Unknown command", "the plugin has no such command") ||
           advise(call, "run `plugin add` again, to refresh Nushell's list of its commands");
}

bool perform(const struct plugin *plugin, struct call *call, struct value *result)
{
    enum message_kind kind = call->request->kind;
    if (kind == MESSAGE_UNKNOWN_CALL)
        return refuse(call, call->head, "Unsupported call", "the plugin does not know this call");
    if (kind == MESSAGE_RUN)
        return run_command(plugin, call, result);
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
        write_variant(writer, "CompletionItems");
        write_nil(writer);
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
