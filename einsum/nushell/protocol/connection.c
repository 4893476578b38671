#include "protocol/connection.h"

#include "protocol/response.h"
#include "protocol/send_array.h"
#include "protocol/write_value.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

// Calls that wait for a thread, and the threads that take them.
struct crew {
    struct call *first, *last;
    int waiting, idle, size, limit;
    pthread_cond_t work;
};

static const struct plugin *served;
static _Thread_local struct call *current;

// Guards what follows, and the connection's fields of every call.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t departure = PTHREAD_COND_INITIALIZER;
static struct call *running; // the commands that have not been answered in full
static bool is_closing;
// A call may wait for a stream that other calls feed, so each needs a thread. Nushell waits for
// them, which bounds their number. It does not wait for drops, which come by the thousand.
static struct crew workers = {.limit = INT_MAX, .work = PTHREAD_COND_INITIALIZER};
static struct crew sweepers = {.limit = 1, .work = PTHREAD_COND_INITIALIZER};

struct call *call_current(void)
{
    return current;
}

void connection_keep_alive(bool is_needed)
{
    struct writer *writer = writer_begin();
    write_variant(writer, "Option");
    write_variant(writer, "GcDisabled");
    write_bool(writer, is_needed);
    writer_end(writer);
}

static void send_to_stream(const struct call *call, const char *tag, size_t times)
{
    struct writer *writer = writer_begin();
    for (size_t index = 0; index < times; index++) {
        write_variant(writer, tag);
        write_integer(writer, call->request->stream_id);
    }
    writer_end(writer);
}

// Waits for items of the input stream, keeps them and asks for more. Returns whether more may come.
static bool take_items(struct call *call, size_t *count)
{
    pthread_mutex_lock(&lock);
    while (!call->arrived && !call->has_stream_ended && !call_is_interrupted(call))
        pthread_cond_wait(&call->arrival, &lock);
    struct message *items = call->arrived;
    call->arrived = NULL;
    bool has_more = !call->has_stream_ended && !call_is_interrupted(call);
    pthread_mutex_unlock(&lock);

    size_t before = *count;
    for (const struct message *item = items; item; item = item->next, ++*count)
        has_more = has_more && item->input.kind != VALUE_ERROR;
    DL_CONCAT(call->kept, items);
    send_to_stream(call, "Ack", *count - before);
    return has_more;
}

static bool gather_stream(struct call *call, struct value *list)
{
    size_t count = 0;
    while (take_items(call, &count))
        ;
    // An interrupt ends the stream early, and what came is then not the whole of it.
    TRY(call_goes_on(call));
    TRY(call_list(call, (int64_t)count, list));
    struct value *next = list->items;
    for (const struct message *item = call->kept; item; item = item->next) {
        if (item->input.kind == VALUE_ERROR)
            return call_pass_on(call, item->input.failure);
        *next++ = item->input;
    }
    return true;
}

bool call_input(struct call *call, const struct value **input)
{
    struct message *request = call->request;
    struct source_span span = request->input.span;
    if (request->stream == STREAM_BYTES)
        request->input = (struct value){VALUE_OTHER, .text = "byte stream"};
    else if (request->stream == STREAM_LIST && request->input.kind != VALUE_LIST)
        TRY(gather_stream(call, &request->input));
    request->input.span = span;
    *input = request->input.kind == VALUE_NOTHING ? NULL : &request->input;
    return request->input.kind != VALUE_ERROR || call_pass_on(call, request->input.failure);
}

static void free_messages(struct message *messages)
{
    for (struct message *next = NULL; messages; messages = next) {
        next = messages->next;
        message_free(messages);
    }
}

// Moves the chunks that have come so far into `memory`.
static bool take_chunks(struct call *call, FILE *memory)
{
    for (struct message *chunk = NULL; (chunk = call->kept); message_free(chunk)) {
        const struct value *bytes = &chunk->input;
        if (bytes->kind == VALUE_ERROR)
            return call_pass_on(call, bytes->failure);
        if (bytes->kind == VALUE_BINARY &&
            fwrite(bytes->text, 1, bytes->count, memory) < bytes->count)
            return refuse_memory(call);
        DL_DELETE(call->kept, chunk);
    }
    return fflush(memory) == 0 || refuse_memory(call);
}

static bool gather_bytes(struct call *call, size_t most, const void **bytes, size_t *count)
{
    char *gathered = NULL;
    FILE *memory = open_memstream(&gathered, count);
    TRY(memory || refuse_memory(call));
    bool has_more = true, is_sound = true;
    for (size_t chunks = 0; has_more && is_sound;) {
        has_more = take_items(call, &chunks);
        is_sound = take_chunks(call, memory);
        has_more = has_more && *count <= most;
    }
    is_sound = (fclose(memory) == 0 || refuse_memory(call)) && is_sound;
    *bytes = gathered;
    return call_defer(call, free, gathered) && is_sound && call_goes_on(call);
}

bool call_input_bytes(struct call *call, size_t most, const void **bytes, size_t *count)
{
    if (call->request->stream == STREAM_BYTES)
        return gather_bytes(call, most, bytes, count);
    const struct value *input = &call->request->input;
    if (input->kind == VALUE_ERROR)
        return call_pass_on(call, input->failure);
    if (input->kind != VALUE_BINARY && input->kind != VALUE_STRING)
        return refuse(call, input->span, "Invalid input", "expected bytes, not %s",
                      call->request->stream == STREAM_LIST ? "list" : value_type_name(input)) ||
               advise(call, "pipe in a binary, the output of a program, or `open --raw`");
    *bytes = input->text;
    *count = input->count;
    return true;
}

// A call asks one thing at a time, so its own id serves for the question, which is to follow.
static struct writer *begin_question(const struct call *call)
{
    struct writer *writer = writer_begin();
    write_variant(writer, "EngineCall");
    write_map(writer, 3);
    write_text(writer, "context");
    write_integer(writer, call->request->id);
    write_text(writer, "id");
    write_integer(writer, call->request->id);
    write_text(writer, "call");
    return writer;
}

static bool await_answer(struct call *call, struct value *answer)
{
    pthread_mutex_lock(&lock);
    while (!call->reply && !is_closing)
        pthread_cond_wait(&call->arrival, &lock);
    struct message *reply = call->reply;
    call->reply = NULL;
    pthread_mutex_unlock(&lock);
    if (!reply)
        return refuse_interrupted(call);
    // The answer's parts move to the call's pool, where they outlast the work.
    *answer = reply->input;
    pool_adopt(&call->pool, &reply->pool);
    message_free(reply);
    return answer->kind != VALUE_ERROR || call_pass_on(call, answer->failure);
}

bool call_ask(struct call *call, const char *question, const char *argument, struct value *answer)
{
    struct writer *writer = begin_question(call);
    if (argument)
        write_variant(writer, question);
    write_text(writer, argument ? argument : question);
    writer_end(writer);
    return await_answer(call, answer);
}

bool call_run(struct call *call, const char *command, struct value *answer)
{
    TRY(call_ask(call, "FindDecl", command, answer));
    if (answer->kind != VALUE_INT)
        return refuse(call, call->head, "Unknown command", "Nushell has no `%s`", command);
    struct writer *writer = begin_question(call);
    write_bare_call(writer, answer->integer, call->head);
    writer_end(writer);
    return await_answer(call, answer);
}

static void mark_as_done(struct crew *crew, struct call *call)
{
    pthread_mutex_lock(&lock);
    crew->idle++;
    if (call->request->kind == MESSAGE_RUN)
        DL_DELETE(running, call);
    pthread_mutex_unlock(&lock);
}

static void serve_call(struct crew *crew, struct call *call)
{
    struct value result = {VALUE_NOTHING};
    current = call;
    bool has_succeeded = perform(served, call, &result);
    call_clean_up(call);
    current = NULL;
    // The thread counts as idle before it answers, or the next call of a script would often find it
    // busy and start another. A stream, though, lasts into the calls that consume it.
    bool streams = has_succeeded && is_streamed(&result);
    if (!streams)
        mark_as_done(crew, call);
    if (call->request->stream != STREAM_NONE)
        send_to_stream(call, "Drop", 1);
    respond(served, call, has_succeeded ? &result : NULL);
    if (streams)
        mark_as_done(crew, call);

    free_messages(call->arrived);
    free_messages(call->kept);
    message_free(call->reply);
    message_free(call->request);
    pool_free(&call->pool);
    pthread_cond_destroy(&call->arrival);
    free(call);
}

static void *work(void *argument)
{
    struct crew *crew = argument;
    pthread_mutex_lock(&lock);
    while (crew->first || !is_closing) {
        struct call *call = crew->first;
        if (!call) {
            pthread_cond_wait(&crew->work, &lock);
            continue;
        }
        crew->first = call->next_queued;
        crew->waiting--;
        crew->idle--;
        pthread_mutex_unlock(&lock);
        serve_call(crew, call);
        pthread_mutex_lock(&lock);
    }
    crew->size--;
    pthread_cond_signal(&departure);
    pthread_mutex_unlock(&lock);
    return NULL;
}

// From here on the lock is held. False means that the call can never be answered.
static bool enqueue(struct crew *crew, struct call *call)
{
    *(crew->first ? &crew->last->next_queued : &crew->first) = call;
    crew->last = call;
    pthread_t thread;
    if (++crew->waiting > crew->idle && crew->size < crew->limit &&
        pthread_create(&thread, NULL, work, crew) == 0) {
        pthread_detach(thread);
        crew->size++;
        crew->idle++;
    }
    pthread_cond_signal(&crew->work);
    return crew->size > 0;
}

static bool accept_call(struct message *request)
{
    struct call *call = malloc(sizeof *call);
    if (!call) {
        message_free(request);
        return false;
    }
    *call = (struct call){request, request->head, .interrupts_before = calls_interrupts};
    pthread_cond_init(&call->arrival, NULL);
    if (request->kind == MESSAGE_RUN)
        DL_APPEND(running, call);
    return enqueue(request->kind == MESSAGE_DROPPED ? &sweepers : &workers, call);
}

static bool is_addressed_to(const struct message *message, const struct call *call)
{
    if (message->kind == MESSAGE_REPLY)
        return message->id == call->request->id && !call->reply;
    return call->request->stream != STREAM_NONE && message->id == call->request->stream_id;
}

// Items that were under way when their call ended have no one to go to.
static void deliver(struct message *message)
{
    struct call *call = running;
    while (call && !is_addressed_to(message, call))
        call = call->next;
    if (call)
        pthread_cond_signal(&call->arrival);
    if (call && message->kind == MESSAGE_REPLY) {
        call->reply = message;
    } else if (call && message->kind == MESSAGE_DATA) {
        DL_APPEND(call->arrived, message);
    } else {
        if (call)
            call->has_stream_ended = true;
        message_free(message);
    }
}

static void drop_output(int64_t stream)
{
    for (struct call *call = running; call; call = call->next)
        if (call->request->id == stream)
            call->is_output_dropped = true;
}

static void interrupt_all(void)
{
    calls_interrupts++;
    for (struct call *call = running; call; call = call->next)
        pthread_cond_signal(&call->arrival);
}

// Takes the message over, and returns whether to go on.
static bool route(struct message *message)
{
    enum message_kind kind = message->kind;
    if (kind >= MESSAGE_UNKNOWN_CALL)
        return accept_call(message);
    if (kind == MESSAGE_DATA || kind == MESSAGE_END || kind == MESSAGE_REPLY) {
        deliver(message);
        return true;
    }
    if (kind == MESSAGE_DROP)
        drop_output(message->id);
    if (kind == MESSAGE_INTERRUPT)
        interrupt_all();
    message_free(message);
    return kind != MESSAGE_GOODBYE;
}

static void dismiss_crews(void)
{
    pthread_mutex_lock(&lock);
    is_closing = true;
    interrupt_all();
    pthread_cond_broadcast(&workers.work);
    pthread_cond_broadcast(&sweepers.work);
    while (workers.size + sweepers.size > 0)
        pthread_cond_wait(&departure, &lock);
    pthread_mutex_unlock(&lock);
}

bool connection_serve(const struct plugin *plugin)
{
    static char buffer[1 << 16];
    // A driver or a layer that prints must not reach the protocol's stream.
    int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    TRY(descriptor >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0);
    // Each of these would end or stop the process where a failed write will do.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    served = plugin;
    writer_open(descriptor);

    struct reader reader = reader_of_descriptor(STDIN_FILENO, buffer, sizeof buffer);
    struct message *message = message_read(&reader);
    bool is_greeted = message && message->kind == MESSAGE_HELLO;
    if (is_greeted)
        send_hello(message->name);
    message_free(message);
    for (bool goes_on = is_greeted; goes_on && (message = message_read(&reader));) {
        pthread_mutex_lock(&lock);
        goes_on = route(message);
        pthread_mutex_unlock(&lock);
    }
    dismiss_crews();
    return is_greeted;
}
