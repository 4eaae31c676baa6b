/* Allocates before any library constructor has run, in exit handlers and in destructors, and
 * exits while another thread is still allocating. A preloaded tool must work before its own
 * set-up and after its own tear-down. */
#include "host.h"

#include <pthread.h>

__attribute__((section(".preinit_array"), used)) static void (*const earliest)(void) = victim_alloc;

__attribute__((destructor)) static void latest(void)
{
    victim_alloc();
    usleep(20 * 1000);
}

static void *background(void *arg)
{
    for (;;) {
        victim_alloc();
        usleep(10);
    }
    return NULL;
}

int main(void)
{
    pthread_t thread;
    atexit(victim_alloc);
    pthread_create(&thread, NULL, background, NULL);
    return report_ok();
}
