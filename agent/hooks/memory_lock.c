/* mlockall. The kernel refuses it if all mappings together exceed RLIMIT_MEMLOCK, and the agent's
 * alone exceed the usual 8 MiB. The program's own are then locked one by one. */
#include "agent/sites/agent.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"
#include "unwind/isolation/isolated_call.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

struct locking {
    int flags;
    size_t bytes;
    bool is_done;
};

static bool is_agents(uintptr_t start)
{
    return agent_holds(start) || memory_zone_holds(start);
}

static void measure(void *context, uintptr_t start, uintptr_t end)
{
    struct locking *locking = context;
    locking->bytes += is_agents(start) ? 0 : end - start;
}

/* As in mlockall, a page that cannot be brought in is no error. */
static void lock(void *context, uintptr_t start, uintptr_t end)
{
    const struct locking *locking = context;
    if (!is_agents(start))
        system_call(SYS_mlock2, start, end - start,
                    locking->flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
}

static void lock_programs_memory(const struct isolated_library *library, void *argument)
{
    struct locking *locking = argument;
    struct rlimit limit = {0};
    if (!library->visit_mappings(measure, locking) ||
        system_call(SYS_prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit) != 0 ||
        locking->bytes > limit.rlim_cur)
        return;
    /* A call without MCL_FUTURE cancels that of an earlier one. */
    long result = locking->flags & MCL_FUTURE
                      ? system_call(SYS_mlockall, locking->flags & ~MCL_CURRENT)
                      : system_call(SYS_munlockall);
    locking->is_done = result == 0 && library->visit_mappings(lock, locking);
}

static void stay_unlocked(const struct isolated_library *library, void *unused)
{
    (void)unused;
    library->stay_unlocked();
    memory_stay_unlocked();
}

INTERPOSE_LIBC(int, mlockall, (int flags))
{
    int saved_errno = errno;
    struct locking locking = {.flags = flags, .is_done = REAL(mlockall)(flags) == 0};
    if (!locking.is_done && errno == ENOMEM && flags & MCL_CURRENT)
        isolated_call(lock_programs_memory, &locking);
    if (!locking.is_done)
        return -1;
    if (flags & MCL_FUTURE)
        isolated_call(stay_unlocked, NULL);
    errno = saved_errno;
    return 0;
}
