/* A stopped thread's registers, in the form that ptrace and core files share. */
#pragma once

#include "space.h"

#include <sys/user.h>

/* The kernel's own results for a call that it will restart. Programs never see them. */
enum {
    ERESTARTSYS = 512,
    ERESTARTNOHAND = 514,
    ERESTART_RESTARTBLOCK = 516,
};

/* The only kind of process and core that can be read. */
extern const uint16_t kernel_registers_machine;

/* The note that starts with the thread pointer, or 0 if that is among the general registers. */
extern const unsigned kernel_registers_thread_note;

/* Sets what the general registers alone tell. */
void kernel_registers_read(const struct user_regs_struct *saved, struct thread_view *view);

/* Adds what takes memory too. The view's thread pointer must hold that note, if there is one. It
 * then has its pthread_t, and the call that the stop has interrupted. */
void kernel_registers_complete(struct space *space, struct thread_view *view);

/* Whether that call has failed with EINTR. */
bool kernel_registers_show_failure(const struct user_regs_struct *saved);
