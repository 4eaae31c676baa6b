/* Explains why the kernel does not let this process read another, and what would help. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct trace_rights {
    int ptrace_scope;    /* Yama's setting; 0 without Yama */
    bool has_capability; /* CAP_SYS_PTRACE */
    bool is_same_user;   /* in each of its user and group ids */
    bool is_dumpable;
};

/* A static text. */
const char *refusal_reason(const struct trace_rights *rights);

/* A whole message, for g_free. `error` is from process_space_open, and `why_not_asked` from
 * agent_request_dump. */
char *refusal_explain(pid_t pid, int error, const char *why_not_asked);
