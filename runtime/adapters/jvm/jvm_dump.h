/* Java frames for the dump. Only a thread that the VM knows may ask for them, and the dump's is not
 * one. So a helper thread sleeps until a dump begins, joins the VM, copies all stacks
 * and leaves. */
#pragma once

#include "jvm_runtime.h"

void jvm_dump_start_helper(void);

/* The dump's callbacks of struct adapter. */
void jvm_dump_begin(void);
void jvm_dump_end(void);
size_t jvm_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames, size_t max);
void jvm_describe_thread(const struct dumped_thread *thread, struct thread_traits *traits);
