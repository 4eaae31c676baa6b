/* Locks all its memory as an ordinary user, under the usual limit of 8 MiB, and uses most of that.
 * A preloaded tool's mappings must not count, whether it makes them before or after. */
#include "many_stacks.h"

#include <stdbool.h>
#include <sys/resource.h>

enum {
    LIMIT = 8 << 20,
    NOBODY = 65534,
};

static char secret[2 << 20];

/* The kernel refuses to discard locked pages. */
static bool is_locked(void *inside)
{
    void *page = (void *)((unsigned long)inside & -REAL_PAGE);
    return msync(page, REAL_PAGE, MS_INVALIDATE) != 0 && errno == EBUSY;
}

int main(void)
{
    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){LIMIT, LIMIT}) != 0)
        return report_refusal("8 MiB of locked memory");
    if (getuid() == 0 && setuid(NOBODY) != 0)
        return report_refusal("another user");

    void *too_much = mmap(NULL, LIMIT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mlockall(MCL_CURRENT) == 0)
        return report_refusal("to enforce the limit");
    if (errno != ENOMEM || is_locked(secret))
        return 1;
    munmap(too_much, LIMIT);

    allocate_from_stacks(14);
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        return 1;
    allocate_from_stacks(15);
    char *later = malloc(2 << 20);
    if (!later || !is_locked(later) || !is_locked(&later) ||
        !is_locked(secret + sizeof secret - 1) || !is_locked(stdout))
        return 1;
    victim_alloc();
    return report_ok();
}
