/* Creates about 20000 mappings and allocates through 2000 freshly generated stubs, each on a
 * page of its own. A preloaded tool must not reread the whole memory map for every unknown
 * address or every new thread. */
#include "host.h"
#include "host_code.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGES = 20000,
    STUBS = 2000,
    THREADS = 200
};

static void *worker(void *arg)
{
    victim_alloc();
    return NULL;
}

int main(void)
{
    char *area = mmap(NULL, PAGES * REAL_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return SETUP_FAILED;
    for (size_t i = 0; i < PAGES; i += 2)
        mprotect(area + i * REAL_PAGE, REAL_PAGE, PROT_READ | PROT_WRITE);
    for (size_t i = 0; i < STUBS; i++) {
        char *page = area + 2 * i * REAL_PAGE;
        memcpy(page, relay_with_frame_pointer, sizeof relay_with_frame_pointer);
        __builtin___clear_cache(page, page + sizeof relay_with_frame_pointer);
        mprotect(page, REAL_PAGE, PROT_READ | PROT_EXEC);
        ((void (*)(void (*)(void)))page)(victim_alloc);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
    }
    return report_ok();
}
