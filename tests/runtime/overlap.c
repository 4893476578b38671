// Staged transfers keep several chunks under way. The queue's lock hears of each submit, and notes
// how far the host has come by then.
#include "runtime/ring.h"
#include "tests/support/device.h"

#include <stdlib.h>

// More than go round the ring, and the last is short.
enum { CHUNKS = RING_BATCHES + 3, BYTES = (CHUNKS - 1) * BATCH_STAGING_BYTES + 100 };

struct transfer {
    struct device *device;
    struct buffer *buffer;
    unsigned char *data;
    int submits;
    struct {
        int chunks_read; // that are in `data`, if it started zeroed
        uint64_t waits;
    } before[CHUNKS];
};

static unsigned char byte_at(int index)
{
    return (unsigned char)(1 + index % 251);
}

static void note_submit(void *context)
{
    struct transfer *transfer = context;
    cr_assert_lt(transfer->submits, CHUNKS);
    int read = 0;
    while (read < CHUNKS && transfer->data[(size_t)read * BATCH_STAGING_BYTES] != 0)
        read++;
    transfer->before[transfer->submits].chunks_read = read;
    transfer->before[transfer->submits++].waits = device_counts(transfer->device)->waits;
}

static void hear_submits(struct device *device, struct transfer *transfer)
{
    struct adopted_queue *queue = (struct adopted_queue *)&parts_of(device)->queue;
    queue->lock = transfer ? note_submit : NULL;
    queue->context = transfer;
}

static void hide_memory(struct capabilities *capabilities)
{
    capabilities->host_visible = false;
}

static struct transfer start(void)
{
    test_device_narrow(hide_memory);
    struct transfer transfer = {test_device()->runtime, .data = malloc(BYTES)};
    MUST(buffer_create(transfer.device, BYTES, &transfer.buffer));
    for (int index = 0; index < BYTES; index++)
        transfer.data[index] = byte_at(index);
    return transfer;
}

static void end(struct transfer *transfer)
{
    hear_submits(transfer->device, NULL);
    MUST(queue_wait(transfer->device));
    buffer_destroy(transfer->buffer);
    free(transfer->data);
}

Test(overlap, an_upload_fills_the_ring_before_it_waits)
{
    struct transfer transfer = start();
    uint64_t waits = device_statistics(transfer.device).waits;
    hear_submits(transfer.device, &transfer);
    MUST(buffer_write(transfer.buffer, 0, transfer.data, BYTES));
    cr_assert_eq(transfer.submits, CHUNKS - 1);
    for (int chunk = 0; chunk < transfer.submits; chunk++)
        cr_expect_leq(transfer.before[chunk].waits - waits, larger(chunk + 1 - RING_BATCHES, 0),
                      "chunk %d", chunk);
    end(&transfer);
}

Test(overlap, a_download_has_two_more_chunks_under_way_as_it_reads_one)
{
    struct transfer transfer = start();
    MUST(buffer_write(transfer.buffer, 0, transfer.data, BYTES));
    MUST(queue_wait(transfer.device));
    memset(transfer.data, 0, BYTES);
    uint64_t waits = device_statistics(transfer.device).waits;
    hear_submits(transfer.device, &transfer);
    MUST(buffer_read(transfer.buffer, 0, transfer.data, BYTES));
    cr_assert_eq(transfer.submits, CHUNKS);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        cr_expect_eq(transfer.before[chunk].chunks_read, larger(chunk - 2, 0), "chunk %d", chunk);
        cr_expect_leq(transfer.before[chunk].waits - waits, larger(chunk - 2, 0), "chunk %d",
                      chunk);
    }
    int wrong = 0;
    for (int index = 0; index < BYTES; index++)
        wrong += transfer.data[index] != byte_at(index);
    cr_expect_eq(wrong, 0);
    end(&transfer);
}
