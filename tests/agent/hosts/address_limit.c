/* Lowers its limit on address space to 64 MiB, uses half of that, and starts itself again under the
 * limit. Whatever a preloaded tool has reserved counts against it. */
#include "many_stacks.h"

#include <sys/resource.h>

enum {
    LIMIT = 64 << 20
};

int main(int argc, char **argv)
{
    if (setrlimit(RLIMIT_AS, &(struct rlimit){LIMIT, LIMIT}) != 0)
        return SETUP_FAILED;
    allocate_from_stacks(10);
    void *volatile block = malloc(LIMIT / 2);
    if (!block)
        return 1;
    free(block);
    if (argc == 1)
        return execl(argv[0], argv[0], "again", NULL);
    victim_alloc();
    return report_ok();
}
