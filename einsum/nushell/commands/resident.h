// The tensors that Nushell holds as custom values.
#pragma once

#include "commands/library.h"

// Makes a value that holds the tensor until Nushell drops it. It must be sent, and only once.
bool give_matrix(struct call *call, vke_tensor *tensor, struct value *value);
// For a function that made `*tensor`, which is the command's result.
bool give_made(struct call *call, vke_status status, vke_tensor **tensor, struct value *value);
// The tensor of a custom value, held until the call ends.
bool find_matrix(struct call *call, const struct value *value, vke_tensor **tensor);
// Does nothing for a value of another process.
void drop_matrix(const struct value *value);
void resident_release_all(void);
