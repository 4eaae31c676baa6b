/* The entry points of libstackshake-debuginfo.so. */
#include "debuginfo_companion.h"

#include "runtime/debuginfo/jit/jit_registry.h"
#include "runtime/debuginfo/jit/method_image.h"
#include "runtime/debuginfo/jit/perf_map_writer.h"
#include "runtime/debuginfo/jit/program_jit.h"
#include "runtime/debuginfo/minidebug/minidebug.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int out_of_memory(struct shake_debuginfo *info)
{
    snprintf(info->error, sizeof info->error, "out of memory");
    return ENOMEM;
}

static int read_methods(struct shake_debuginfo *info, struct methods *methods)
{
    if (!methods_read(methods, info->log.bytes, info->log.size))
        return out_of_memory(info);
    const struct method *first = methods_find_overlap(methods);
    if (!first)
        return 0;
    snprintf(info->error, sizeof info->error, "%.120s overlaps %.120s", first[0].name,
             first[1].name);
    methods_free(methods);
    return EINVAL;
}

static int write_image(struct shake_debuginfo *info, enum shake_debuginfo_format format,
                       void **bytes, size_t *size)
{
    struct methods methods;
    int error = read_methods(info, &methods);
    if (error)
        return error;
    struct byte_sink image = method_image_write(&methods, format);
    methods_free(&methods);
    if (image.failed) {
        sink_free(&image);
        return out_of_memory(info);
    }
    *bytes = image.bytes;
    *size = image.size;
    return 0;
}

static int register_methods(struct shake_debuginfo *info, unsigned flags, uint64_t *id)
{
    struct methods methods;
    int error = read_methods(info, &methods);
    if (error)
        return error;
    error = flags & SHAKE_JIT_PERF_MAP ? perf_map_append(&methods) : 0;
    if (error)
        snprintf(info->error, sizeof info->error, "cannot write the perf map: %s", strerror(error));
    else if (jit_registry_add(&info->log, &methods, id) != 0)
        error = out_of_memory(info);
    methods_free(&methods);
    return error;
}

const struct debuginfo_companion shake_debuginfo_calls = {
    .write = write_image,
    .minidebug = minidebug_file,
    .program_has_jit_descriptor = program_has_jit_descriptor,
    .jit_start = jit_registry_start,
    .jit_register = register_methods,
    .jit_unregister = jit_registry_remove,
    .jit_pack = jit_registry_pack,
};
