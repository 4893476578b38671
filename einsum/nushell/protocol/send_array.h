// Answering with an array, which can take Nushell many seconds to read, so that Ctrl-C ends it.
//
// Nushell waits for the whole of a message, and a list's length goes first. So the lists that are
// open at Ctrl-C are filled up with an error and nulls. Where the first axis is so long that even
// this would take long, its rows go as a stream, which can end anywhere.
#pragma once

#include "protocol/call.h"
#include "protocol/writer.h"

bool is_streamed(const struct value *result);
// What follows "PipelineData" in the call's response.
void write_array_header(struct writer *writer, const struct call *call, const struct array *array);
// Follows the response, if the array is streamed. It ends early once Nushell drops the stream.
void send_rows(const struct call *call, const struct array *array);
