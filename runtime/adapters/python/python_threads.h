/* Python's threads as a dump sees them, from inside the process or from outside. The functions are
 * those of struct adapter. */
#pragma once

#include "runtime/adapters/adapter.h"

size_t python_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max);
void python_describe_thread(const struct dumped_thread *thread, struct thread_traits *traits);
