// Eight threads on one device, under ThreadSanitizer, which Criterion's runner does not work with.
#include "einsum/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 40, COLUMNS = 6, MAX_ROWS = 11 };

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, vke_last_error());         \
            _Exit(EXIT_FAILURE);                                                                   \
        }                                                                                          \
    } while (0)
#define MUST(call) CHECK((call) == VKE_OK)

struct worker {
    pthread_t thread;
    int number;
    vke_tensor *twos; // a square that all threads read; each holds a reference
    vke_tensor *row;  // its own row of a tensor that all threads write
    vke_plan *plan;   // sums `twos`; shared
    long *logged;     // shared, and guarded only by the promise of one message at a time
};

static void check_all(const vke_tensor *tensor, int expected)
{
    float values[MAX_ROWS * COLUMNS];
    int64_t size = vke_tensor_size(tensor);
    MUST(vke_tensor_to_host(tensor, values, (size_t)size * sizeof *values));
    for (int64_t index = 0; index < size; index++)
        CHECK(values[index] == (float)expected);
}

static vke_tensor *filled(vke_device *device, int64_t rows, int value)
{
    float values[MAX_ROWS * COLUMNS];
    for (int index = 0; index < MAX_ROWS * COLUMNS; index++)
        values[index] = (float)value;
    vke_tensor *tensor = NULL;
    MUST(vke_tensor_from_host(device, VKE_F32, 2, (int64_t[]){rows, COLUMNS}, values, &tensor));
    return tensor;
}

static void count_message(void *context, vke_log_topic topic, const char *message)
{
    (void)topic;
    (void)message;
    ++*(long *)context;
}

static void multiply(const struct worker *worker, int round)
{
    int value = worker->number * ROUNDS + round;
    vke_tensor *own = filled(vke_tensor_device(worker->twos), 2 + round % (MAX_ROWS - 1), value);
    vke_tensor *product = NULL;
    MUST(
        vke_einsum("ij,jk,kl->il", 3, (vke_tensor *[]){own, worker->twos, worker->twos}, &product));
    vke_tensor_release(own);
    check_all(product, value * 4 * COLUMNS * COLUMNS);
    vke_tensor_release(product);
}

static void run_plan(const struct worker *worker)
{
    vke_tensor *sum = NULL;
    MUST(vke_plan_run(worker->plan, 1, &worker->twos, NULL, &sum));
    check_all(sum, 2 * COLUMNS * COLUMNS);
    vke_tensor_release(sum);
}

static void fail_in_own_place(const struct worker *worker)
{
    char spec[32];
    snprintf(spec, sizeof spec, "%*s$", worker->number + 1, "i");
    vke_tensor *result = NULL;
    CHECK(vke_einsum(spec, 1, &worker->twos, &result) == VKE_ERROR_SPEC);
    run_plan(worker); // gives other threads time to fail too
    size_t start = 0, end = 0;
    CHECK(vke_last_error_span(&start, &end) && start == (size_t)worker->number + 1);
}

static void meddle(const struct worker *worker, int round)
{
    vke_device *device = vke_tensor_device(worker->twos);
    vke_device_statistics statistics = {.struct_size = sizeof statistics};
    MUST(vke_device_get_statistics(device, &statistics));
    CHECK(statistics.used_bytes <= statistics.reserved_bytes);
    MUST(vke_device_set_log(device, round % 2 ? VKE_LOG_PLANS | VKE_LOG_TIMINGS : 0, count_message,
                            worker->logged));
    if (round % THREADS != worker->number)
        return;
    MUST(vke_device_trim(device));
    cache_clear(&device->programs); // as when it evicts what another thread is running
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    for (int round = 0; round < ROUNDS; round++) {
        MUST(vke_einsum_into("i->i; a + 1", 1, &worker->row, worker->row));
        multiply(worker, round);
        fail_in_own_place(worker);
        meddle(worker, round);
    }
    check_all(worker->row, ROUNDS);
    vke_tensor_release(worker->row);
    vke_tensor_release(worker->twos);
    return NULL;
}

static void run_workers(const struct device_options *options)
{
    vke_device *device = NULL;
    MUST(device_open_with(NULL, options, &device));
    vke_tensor *twos = filled(device, COLUMNS, 2), *rows = filled(device, THREADS, 0);
    vke_plan_params params = {
        .struct_size = sizeof params, .spec = "ij->", .operand_count = 1, .operands = &twos};
    vke_plan *plan = NULL;
    MUST(vke_plan_create(device, &params, &plan));

    struct worker workers[THREADS];
    long logged = 0;
    for (int number = 0; number < THREADS; number++) {
        struct worker *worker = &workers[number];
        *worker = (struct worker){
            .number = number, .twos = vke_tensor_retain(twos), .plan = plan, .logged = &logged};
        MUST(vke_select(rows, 0, number, &worker->row));
        CHECK(pthread_create(&worker->thread, NULL, work, worker) == 0);
    }
    vke_tensor_release(twos);
    vke_tensor_release(rows);
    vke_device_release(device);
    for (int number = 0; number < THREADS; number++)
        CHECK(pthread_join(workers[number].thread, NULL) == 0);
    vke_plan_release(plan);
}

static void hide_memory(struct capabilities *capabilities)
{
    capabilities->host_visible = false;
}

int main(void)
{
    run_workers(NULL);
    run_workers(&(struct device_options){.narrow = hide_memory});
    return EXIT_SUCCESS;
}
