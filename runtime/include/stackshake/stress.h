/* Lets `stackshake gc`, `sites` and the dump work on a VM for which there is no adapter.
 *
 * The calls can stay in a release build: without the agent none of the callbacks runs, and a stress
 * point costs a load and a branch. Attach while no other thread can reach a stress point. A later
 * call replaces an earlier one, and a null callback detaches. */
#ifndef STACKSHAKE_STRESS_H
#define STACKSHAKE_STRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* `collect` runs a full collection. It may allocate, throw or longjmp; stress points inside it are
 * ignored. If the VM has switched collection off, it should just return. */
void shake_stress_attach(void (*collect)(void *context), void *context);

/* Call before each allocation, where the VM could have collected by itself. It may call `collect`
 * on this thread. `bytes` is for the report of `stackshake sites`. */
void shake_stress_point(size_t bytes);

/* Optional, as a pair: with them, a finding names the lost object and the stack that made it.
 *
 * Call the first after each allocation. `type` is copied, and may be null. Call the second before
 * an object's memory is freed or reused; a buffer that it owns counts as an object of its own. If
 * that returns true, the agent has taken the memory: leave it as it is, for good. It takes up to
 * 64 MiB of what forced collections free, and in a replay the objects that it suspects. */
void shake_stress_made(const void *object, size_t bytes, const char *type);
bool shake_stress_freed(void *object, size_t bytes);

struct shake_stress_stack;

/* Optional. `walk` passes the calling thread's own frames to shake_stress_frame, innermost first.
 * They become part of each site and its id, and are shown in findings and dumps.
 *
 * It runs inside stress points. For a dump or a crash it runs in a signal handler, on any thread
 * and at any instruction, so it must be async-signal-safe and find no frame half built. */
void shake_stress_attach_walker(void (*walk)(void *context, struct shake_stress_stack *stack),
                                void *context);

/* Adds one frame, and returns whether there is room for another. The strings are copied. They may
 * be null, and `line` 0; they must not hold an address, or ids would differ from run to run.
 *
 * `sp` is the address of a local variable of the native function that runs this frame, beside which
 * the frame is then shown. If it is null, the frame follows the one before it, or else the last
 * native frame. */
bool shake_stress_frame(struct shake_stress_stack *stack, const char *function, const char *file,
                        uint32_t line, const void *sp);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
