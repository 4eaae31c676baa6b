/* A stale address does no harm while its object stays where it is, or while the old copy is intact;
 * and a dead object does none until its cleaner has run. ForceGarbageCollection sees to none of it.
 *
 * A full collection slides live objects down over dead ones. So small arrays of ballast are kept in
 * front of the program's new objects, and some are let go before each collection. */
#include "jvm_collect.h"

#include "jvm_cleaners.h"
#include "jvm_structures.h"

#include <pthread.h>

enum {
    /* An object moves in each of the first collections that it survives, this many. */
    BALLAST_LIFETIMES = 16,
    BALLAST_BYTES = 48,
    /* New arrays are zeroed, which wipes the start of the young generation. They are small enough
     * not to be put elsewhere. */
    WIPE_ARRAYS = 96,
    WIPE_ARRAY_BYTES = 128 << 10,
};

static pthread_mutex_t ballast_lock = PTHREAD_MUTEX_INITIALIZER;
/* Global references, by the collection that lets them go and by the one that made them. */
static void *ballast[BALLAST_LIFETIMES][BALLAST_LIFETIMES];
static unsigned collections;

/* Returns a global reference if `keep` is set. */
static void *new_array(struct jni *env, int32_t bytes, bool keep)
{
    if (JNI(int, env, PUSH_LOCAL_FRAME, 1) != 0)
        return NULL;
    void *array = JNI(void *, env, NEW_BYTE_ARRAY, bytes);
    JNI(void, env, EXCEPTION_CLEAR);
    void *kept = array && keep ? JNI(void *, env, NEW_GLOBAL_REF, array) : NULL;
    JNI(void *, env, POP_LOCAL_FRAME, NULL);
    return kept;
}

static void add_ballast(struct jni *env)
{
    for (unsigned end = 0; end < BALLAST_LIFETIMES; end++) {
        void **slot = &ballast[end][collections % BALLAST_LIFETIMES];
        if (!*slot)
            *slot = new_array(env, BALLAST_BYTES, true);
    }
}

static void drop_ballast(struct jni *env)
{
    void **due = ballast[++collections % BALLAST_LIFETIMES];
    for (unsigned start = 0; start < BALLAST_LIFETIMES; start++) {
        if (due[start])
            JNI(void, env, DELETE_GLOBAL_REF, due[start]);
        due[start] = NULL;
    }
}

void jvm_collect_prepare(struct jni *env)
{
    add_ballast(env);
}

/* A heap that shrinks gives its young generation a new place, and leaves the old one unwiped. The
 * flag is one that may change at run time. */
static void keep_heap_from_shrinking(void)
{
    static bool is_done;
    uint32_t *percent = is_done ? NULL : jvm_flag("MaxHeapFreeRatio"); /* or its low half */
    if (percent)
        *percent = 100;
    is_done = true;
}

static bool collect_and_move(struct jni *env)
{
    keep_heap_from_shrinking();
    drop_ballast(env);
    if (JVMTI(FORCE_GARBAGE_COLLECTION) != 0)
        return false;
    for (unsigned i = 0; i < WIPE_ARRAYS; i++)
        new_array(env, WIPE_ARRAY_BYTES, false);
    /* The program's next objects must start where the next wipe will. */
    JVMTI(FORCE_GARBAGE_COLLECTION);
    add_ballast(env);
    return true;
}

bool jvm_collect(struct jni *env, enum jvm_code code)
{
    bool ran;
    /* JNI allows no allocation while an exception is pending. */
    if (code == JVM_CODE_USER && !JNI(uint8_t, env, EXCEPTION_CHECK) &&
        pthread_mutex_trylock(&ballast_lock) == 0) {
        ran = collect_and_move(env);
        pthread_mutex_unlock(&ballast_lock);
    } else {
        ran = JVMTI(FORCE_GARBAGE_COLLECTION) == 0;
    }
    if (code == JVM_CODE_USER)
        jvm_wait_for_cleaners();
    return ran;
}
