#include "runtime/large_stack.h"

#include <signal.h>
#include <stdio.h>

// What a main thread usually has, and so what compilers are tested with.
enum { STACK_BYTES = 8 << 20 };

struct call {
    vke_status (*function)(void *context);
    void *context;
    vke_status status;
    char message[MESSAGE_BYTES];
};

static void *run(void *argument)
{
    struct call *call = argument;
    call->status = call->function(call->context);
    (void)snprintf(call->message, sizeof call->message, "%s", error_message());
    return NULL;
}

bool start_own_thread(void *(*function)(void *context), void *context, pthread_t *thread)
{
    pthread_attr_t attributes;
    sigset_t blocked, before;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV); // so that a crash still reaches the program's handler
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool is_started = pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
                      pthread_create(thread, &attributes, function, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return is_started;
}

vke_status call_with_large_stack(vke_status (*function)(void *context), void *context)
{
    struct call call = {function, context};
    pthread_t thread;
    if (!start_own_thread(run, &call, &thread))
        return function(context);
    pthread_join(thread, NULL);
    return call.status == VKE_OK ? VKE_OK : fail(call.status, "%s", call.message);
}
