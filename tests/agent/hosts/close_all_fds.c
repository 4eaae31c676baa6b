/* Closes every descriptor above 2, as a daemon does, opens files of its own on the freed
 * numbers and allocates. A preloaded tool must not read, write or close descriptors that are
 * no longer its own. */
#include "host.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    FILES = 16
};
static const char text[] = "account balance: 100\n";

int main(void)
{
    int fd[FILES], damaged = 0;
    victim_alloc();
    closefrom(3);
    for (int i = 0; i < FILES; i++) {
        fd[i] = memfd_create("ledger", 0);
        if (pwrite(fd[i], text, sizeof text, 0) != sizeof text)
            return SETUP_FAILED;
    }
    for (int depth = 0; depth < 8; depth++) {
        /* Touch fresh stack pages so that each round runs at a new address. */
        volatile char *pad = __builtin_alloca(20000);
        pad[0] = 0;
        for (int i = 0; i < 500; i++)
            victim_alloc();
    }
    for (int i = 0; i < FILES; i++) {
        char now[sizeof text] = "";
        struct stat st;
        if (fstat(fd[i], &st) || st.st_size != sizeof text || lseek(fd[i], 0, SEEK_CUR) != 0 ||
            pread(fd[i], now, sizeof now, 0) != sizeof now || memcmp(now, text, sizeof text) != 0)
            damaged++;
    }
    if (damaged) {
        printf("%d files damaged\n", damaged);
        return 1;
    }
    return report_ok();
}
