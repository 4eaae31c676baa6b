/* Allocates in destructors that an exception and pthread_exit run. */
#include "../host.h"

#include <pthread.h>

static int destroyed;

struct Guard {
    ~Guard()
    {
        victim_alloc();
        destroyed++;
    }
};

OWN_FRAME static void thrower()
{
    Guard g;
    throw 7;
}

static void *leaver(void *)
{
    Guard g;
    pthread_exit(nullptr);
}

extern "C" int plugin_run(void (*)())
{
    pthread_t t;
    try {
        thrower();
    } catch (int) {
    }
    pthread_create(&t, nullptr, leaver, nullptr);
    pthread_join(t, nullptr);
    return destroyed;
}
