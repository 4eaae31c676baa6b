/* Another process's address space, through /proc and ptrace. */
#pragma once

#include "space.h"

/* Returns null and sets errno: ESRCH if it has ended or is the kernel's, EACCES or EPERM if it may
 * not be traced, ENOEXEC if it is for another processor. Only then is `foreign_kind` set, to a
 * static text: "a 32-bit program". Nothing is stopped yet. */
struct space *process_space_open(pid_t pid, const char **foreign_kind);

/* Holds every thread until the space is closed. A child of the caller can then read all of the
 * space, even where Yama lets only the process's ancestors trace it. */
void process_space_hold_all(struct space *space);

/* Whether the process has ended or has called exec since the space was opened. */
bool process_space_is_gone(struct space *space);

void process_space_close(struct space *space);
