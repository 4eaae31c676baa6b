/* Explains a refusal to trace. The checks are in "Ptrace access mode checking" in ptrace(2). */
#include "refusal.h"

#include "process_tree.h"

#include <errno.h>
#include <glib.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define GET_CAPABILITY "Run stackshake as root; a container also needs --cap-add SYS_PTRACE"
#define OR_ARM "or start the program with 'stackshake run', which needs no privilege"

enum {
    SCOPE_DESCENDANTS = 1,
    SCOPE_ADMINISTRATORS = 2,
    SCOPE_NOBODY = 3,
};

const char *refusal_reason(const struct trace_rights *rights)
{
    if (rights->ptrace_scope >= SCOPE_NOBODY)
        return "kernel.yama.ptrace_scope is 3, which forbids all tracing until the next boot. "
               "Start "
               "the program with 'stackshake run', which needs none";
    if (rights->has_capability)
        return "a security module such as AppArmor or SELinux forbids it, or the process is in an "
               "outer user namespace";
    if (!rights->is_same_user)
        return "it belongs to another user or group, which takes CAP_SYS_PTRACE. " GET_CAPABILITY;
    if (!rights->is_dumpable)
        return "it has changed its user or has made itself undumpable, which takes "
               "CAP_SYS_PTRACE. " GET_CAPABILITY;
    if (rights->ptrace_scope == SCOPE_ADMINISTRATORS)
        return "kernel.yama.ptrace_scope is 2, so tracing takes CAP_SYS_PTRACE. Run stackshake as "
               "root, " OR_ARM;
    if (rights->ptrace_scope == SCOPE_DESCENDANTS)
        return "kernel.yama.ptrace_scope is 1, so only its ancestors may trace it. Run stackshake "
               "as "
               "root, run 'sysctl kernel.yama.ptrace_scope=0', " OR_ARM;
    return "it has capabilities that this process lacks, which takes CAP_SYS_PTRACE, or a security "
           "module forbids it. " GET_CAPABILITY;
}

/* The real, the effective and the saved id must all be the caller's. */
static bool has_only_id(pid_t pid, const char *field, unsigned id)
{
    g_autofree char *ids = process_tree_status(pid, field);
    g_autofree char *wanted = g_strdup_printf("%u\t%u\t%u\t", id, id, id);
    return ids && g_str_has_prefix(ids, wanted);
}

static struct trace_rights rights_over(pid_t pid)
{
    g_autofree char *scope = NULL, *capabilities = process_tree_status(getpid(), "CapEff");
    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", pid);
    g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL);
    struct stat status;
    return (struct trace_rights){
        .ptrace_scope = scope ? (int)strtol(scope, NULL, 10) : 0,
        .has_capability = capabilities && strtoull(capabilities, NULL, 16) >> CAP_SYS_PTRACE & 1,
        .is_same_user = has_only_id(pid, "Uid", geteuid()) && has_only_id(pid, "Gid", getegid()),
        /* The files of a process that is not belong to root. */
        .is_dumpable = stat(memory, &status) == 0 && status.st_uid == geteuid(),
    };
}

char *refusal_explain(pid_t pid, int error, const char *why_not_asked)
{
    if (error == ESRCH)
        return g_strdup_printf("process %d %s", pid,
                               process_tree_is_alive(pid)
                                   ? "is a thread of the kernel, or is just ending"
                                   : "does not exist, or has ended");
    struct trace_rights rights = rights_over(pid);
    return g_strdup_printf("%s, and cannot be read from outside: %s", why_not_asked,
                           error == EACCES || error == EPERM ? refusal_reason(&rights)
                                                             : g_strerror(error));
}
