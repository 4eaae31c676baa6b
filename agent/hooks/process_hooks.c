/* The calls through which a program changes what the agent may do: it loads a library out of the
 * agent's sight, unloads a runtime, or installs a seccomp filter. */
#include "agent/dump/dump.h"
#include "agent/dump/signals/call_note.h"
#include "agent/heap/tallies.h"
#include "agent/shared/table_mapping.h"
#include "agent/sites/agent.h"
#include "agent/sites/blind_spots.h"
#include "agent/sites/observe.h"
#include "heap_hooks.h"
#include "runtime/adapters/adapters.h"
#include "runtime/adapters/interpose.h"
#include "unwind/walk/capture.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

static void before_load(Lmid_t name_space, const char *file, int mode)
{
    if (mode & RTLD_NOLOAD)
        return;
    if (name_space != LM_ID_BASE) {
        blind_spots_note(BLIND_NAMESPACE, file);
    } else if (mode & RTLD_DEEPBIND) {
        /* Under `gc`, it may free a block that lies on guarded pages. */
        bool has_hooks = agent.mode != AGENT_IDLE && heap_hooks_stand_in_for_libc();
        bool hides_heap = agent_observes_heap() && !has_hooks;
        blind_spots_note(hides_heap ? BLIND_DEEP_HEAP : BLIND_DEEP_BOUND, file);
    }
}

/* The hooks of dlopen and dlmopen must end in a tail call: the loader searches the folders of the
 * module that calls it, which must not be the agent. */
INTERPOSE_LIBC(void *, dlopen, (const char *file, int mode))
{
    before_load(LM_ID_BASE, file, mode);
    return REAL(dlopen)(file, mode);
}

INTERPOSE_LIBC(void *, dlmopen, (Lmid_t name_space, const char *file, int mode))
{
    before_load(name_space, file, mode);
    return REAL(dlmopen)(name_space, file, mode);
}

INTERPOSE_LIBC(int, dlclose, (void *library))
{
    int result = REAL(dlclose)(library);
    if (adapters_attached()[0]) {
        int saved_errno = errno;
        adapters_notice_modules();
        errno = saved_errno;
    }
    return result;
}

static bool enters_strict_mode(long number, long operation, long second)
{
    if (number == SYS_prctl)
        return (int)operation == PR_SET_SECCOMP && second == SECCOMP_MODE_STRICT;
    return number == SYS_seccomp && (int)operation == SECCOMP_SET_MODE_STRICT && !(int)second;
}

/* Strict mode allows none of the calls that a new stack takes. */
static long after_strict_mode(long result)
{
    if (result == 0) {
        observe_stop_in_thread();
        tallies_stop_in_thread();
        blind_spots_note(BLIND_STRICT_MODE, program_invocation_short_name);
    }
    return result;
}

/* libseccomp probes the kernel with null filters. */
static bool enters_sandbox(long number, long operation, long second, long filter)
{
    if (enters_strict_mode(number, operation, second))
        return true;
    if (number == SYS_prctl)
        return (int)operation == PR_SET_SECCOMP && filter;
    return number == SYS_seccomp && (int)operation == SECCOMP_SET_MODE_FILTER && filter;
}

static void enter_sandbox(void)
{
    if (agent.table)
        table_mapping_enter_sandbox(agent.table);
    dump_enter_sandbox();
    capture_enter_sandbox();
}

/* Both are variadic, which is the same to the processor. Each must end in a tail call, as the child
 * of a clone may return on another stack. */
INTERPOSE_LIBC(int, prctl, (int option, long a, long b, long c, long d))
{
    if (enters_sandbox(SYS_prctl, option, a, b))
        enter_sandbox();
    if (enters_strict_mode(SYS_prctl, option, a))
        return (int)after_strict_mode(REAL(prctl)(option, a, b, c, d));
    return REAL(prctl)(option, a, b, c, d);
}

INTERPOSE_LIBC(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
    if (enters_sandbox(number, a, b, c))
        enter_sandbox();
    if (enters_strict_mode(number, a, b))
        return after_strict_mode(REAL(syscall)(number, a, b, c, d, e, f));
    call_note_take(__builtin_return_address(0), number, a, b, c);
    return REAL(syscall)(number, a, b, c, d, e, f);
}
