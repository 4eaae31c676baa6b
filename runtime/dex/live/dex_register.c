/* Publishes DEX files in __dex_debug_descriptor. */
#include "runtime/debuginfo/debug_list.h"
#include "runtime/dex/file/dex_file.h"
#include "unwind/base/companion.h"

#include <errno.h>
#include <pthread.h>
#include <stackshake/dex_frames.h>

#define DESCRIPTOR_LIBRARY "libstackshake-dex.so"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct debug_list list;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void guard_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

static void lock_list(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    take_lock();
}

int shake_dex_register(const void *bytes, size_t size)
{
    struct shake_dex header;
    if (!dex_read_header(&header, bytes, size, 0, NULL))
        return ENOEXEC;

    /* Outside the lock, since a constructor that holds the loader's lock may register a file. */
    struct debug_descriptor *descriptor =
        companion_load(DESCRIPTOR_LIBRARY, "__dex_debug_descriptor", false);
    void (*notify)(void) = companion_load(DESCRIPTOR_LIBRARY, "__dex_debug_register_code", false);
    if (!descriptor || !notify)
        return ELIBACC;

    lock_list();
    list.descriptor = descriptor;
    list.notify = notify;
    bool added = debug_list_add(&list, bytes, size);
    release_lock();
    return added ? 0 : ENOMEM;
}

int shake_dex_unregister(const void *bytes)
{
    lock_list();
    struct debug_entry *entry = list.descriptor ? list.descriptor->first : NULL;
    while (entry && entry->file != bytes)
        entry = entry->next;
    if (entry)
        debug_list_remove(&list, entry);
    release_lock();
    return entry ? 0 : ENOENT;
}
