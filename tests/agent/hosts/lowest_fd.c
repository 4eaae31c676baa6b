/* Closes its standard input and all spare descriptors, allocates, and then relies on open
 * returning descriptor 0. A preloaded tool must not keep a descriptor on a low number. */
#include "host.h"

int main(void)
{
    close(0);
    closefrom(3);
    victim_alloc();
    int fd = open("/dev/null", O_RDONLY);
    if (fd != 0) {
        printf("standard input reopened as %d\n", fd);
        return 1;
    }
    return report_ok();
}
