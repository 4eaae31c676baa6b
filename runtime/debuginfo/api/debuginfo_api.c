/* The public functions that need a companion: they check their arguments, load it and call it. */
#include "debuginfo_companion.h"
#include "unwind/base/companion.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Loading takes the loader's lock, which a caller in a constructor holds already. So no lock of
 * ours is held around it: threads that race load the same libraries, and get the same answers. */
static const struct debuginfo_companion *_Atomic companion;
static struct debug_list *_Atomic jit_list;

static const struct debuginfo_companion *load_companion(void)
{
    if (!companion) {
        void *calls = companion_load("libstackshake-debuginfo.so", "shake_debuginfo_calls", false);
        if (calls)
            companion = calls;
    }
    return companion;
}

static void start_registry(void)
{
    companion->jit_start(jit_list);
}

/* Returns null until the registry has started. */
static const struct debuginfo_companion *registry(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!jit_list)
        return NULL;
    pthread_once(&once, start_registry);
    return companion;
}

static const struct debuginfo_companion *load_registry(void)
{
    if (!jit_list && load_companion()) {
        const char *file = companion->program_has_jit_descriptor() ? "libstackshake-jit-beside.so"
                                                                   : "libstackshake-jit.so";
        struct debug_list *list = companion_load(file, "shake_jit_list", false);
        if (list)
            jit_list = list;
    }
    return registry();
}

int shake_debuginfo_write(struct shake_debuginfo *info, enum shake_debuginfo_format format,
                          void **image, size_t *size)
{
    int error = description_check(info);
    if (error)
        return error;
    if ((unsigned)format > SHAKE_DEBUGINFO_MINI_LINES)
        return description_fail(info, EINVAL, "unknown format %u", format);
    if (!load_companion())
        return description_fail(info, ELIBACC, "%s", dlerror());
    return companion->write(info, format, image, size);
}

int shake_jit_register(struct shake_debuginfo *info, unsigned flags, uint64_t *id)
{
    int error = description_check(info);
    if (error)
        return error;
    if (flags & ~(unsigned)SHAKE_JIT_PERF_MAP)
        return description_fail(info, EINVAL, "unknown flags %#x", flags);
    if (!load_registry())
        return description_fail(info, ELIBACC, "%s", dlerror());
    uint64_t unwanted;
    return companion->jit_register(info, flags, id ? id : &unwanted);
}

int shake_jit_unregister(uint64_t id)
{
    return registry() ? companion->jit_unregister(id) : ENOENT;
}

int shake_jit_pack(void)
{
    return registry() ? companion->jit_pack() : 0;
}

int shake_minidebug(const char *input, const char *output, unsigned flags,
                    struct shake_minidebug_report *report, size_t report_size)
{
    struct shake_minidebug_report full = {0};
    int error = ELIBACC;
    if (load_companion())
        error = companion->minidebug(input, output, flags, &full);
    else
        snprintf(full.error, sizeof full.error, "%s", dlerror());
    if (report) {
        memset(report, 0, report_size);
        memcpy(report, &full, report_size < sizeof full ? report_size : sizeof full);
    }
    return error;
}
