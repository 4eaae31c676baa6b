/* The parts of libruby that the adapter calls, and the private layouts that it reads. They are
 * declared here so that one build serves every version, without Ruby's headers. */
#pragma once

#include "runtime/adapters/adapter.h"

typedef uintptr_t ruby_value; /* VALUE */
typedef uintptr_t ruby_id;    /* ID */

enum {
    RUBY_FALSE = 0,
    RUBY_TRUE = 0x14,
};

/* What differs between versions. Offsets are in bytes; the names on the right are Ruby's. */
struct ruby_layout {
    int major, minor;
    size_t thread_context;        /* rb_thread_t.ec */
    size_t thread_native;         /* rb_thread_t.nt, or 0 if the thread itself holds the next */
    size_t native_pthread;        /* rb_native_thread.thread_id */
    size_t control_frame_bytes;   /* sizeof(rb_control_frame_t) */
    size_t body_lines;            /* rb_iseq_constant_body.insns_info */
    bool string_length_in_flags;  /* for an embedded string */
    bool hides_plain_objects;     /* no exported function sees their allocation */
    const char *grow_heap;        /* the keyword of GC.verify_compaction_references */
    uintptr_t old_flags;          /* all set in an object of the old generation */
    size_t data_type;             /* RTypedData.type */
    size_t thread_mutex;          /* rb_thread_t.locking_mutex */
    size_t thread_name;           /* rb_thread_t.name */
    size_t gvl_holder, gvl_queue; /* from rb_ractor_t.threads */
};

#define RUBY_FUNCTIONS(FUNCTION)                                                                   \
    FUNCTION(ruby_value, rb_data_object_wrap,                                                      \
             (ruby_value, void *, void (*)(void *), void (*)(void *)))                             \
    FUNCTION(int, rb_during_gc, (void))                                                            \
    FUNCTION(ruby_value, rb_funcallv_kw, (ruby_value, ruby_id, int, const ruby_value *, int))      \
    FUNCTION(void, rb_gc_adjust_memory_usage, (ssize_t))                                           \
    FUNCTION(size_t, rb_gc_count, (void))                                                          \
    FUNCTION(ruby_value, rb_gc_disable, (void))                                                    \
    FUNCTION(ruby_value, rb_gc_enable, (void))                                                     \
    FUNCTION(void, rb_gc_mark, (ruby_value))                                                       \
    FUNCTION(void, rb_gc_register_mark_object, (ruby_value))                                       \
    FUNCTION(size_t, rb_gc_stat, (ruby_value))                                                     \
    FUNCTION(void, rb_gc_writebarrier, (ruby_value, ruby_value))                                   \
    FUNCTION(ruby_value, rb_hash_aset, (ruby_value, ruby_value, ruby_value))                       \
    FUNCTION(ruby_value, rb_hash_new, (void))                                                      \
    FUNCTION(const char *, rb_id2name, (ruby_id))                                                  \
    FUNCTION(ruby_value, rb_id2sym, (ruby_id))                                                     \
    FUNCTION(ruby_id, rb_intern, (const char *))                                                   \
    FUNCTION(const char *, rb_obj_classname, (ruby_value))                                         \
    FUNCTION(void, rb_objspace_each_objects, (int (*)(void *, void *, size_t, void *), void *))    \
    FUNCTION(void, rb_objspace_reachable_objects_from,                                             \
             (ruby_value, void (*)(ruby_value, void *), void *))                                   \
    FUNCTION(ruby_value, rb_path2class, (const char *))                                            \
    FUNCTION(int, rb_respond_to, (ruby_value, ruby_id))                                            \
    FUNCTION(ruby_value, rb_thread_current, (void))                                                \
    FUNCTION(int, ruby_thread_has_gvl_p, (void))                                                   \
    FUNCTION(void, ruby_xfree, (void *))                                                           \
    FUNCTION(void *, ruby_xmalloc, (size_t))                                                       \
    FUNCTION(void *, ruby_xmalloc2, (size_t, size_t))

struct ruby_api {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define DECLARE(result, name, parameters) result(*name) parameters;
    RUBY_FUNCTIONS(DECLARE)
#undef DECLARE
    const ruby_value *basic_object;
    const struct module *module;
    const struct ruby_layout *layout;
};

#pragma GCC visibility push(hidden)
extern struct ruby_api ruby;
extern const struct adapter ruby_adapter;
#pragma GCC visibility pop

/* Fills `ruby`. Returns null, or why this Ruby is declined. */
const char *ruby_api_load(const struct module *runtime);

bool ruby_path_matches(const struct module *module, const char *pattern);

/* Whether an extension belongs to the standard library. */
bool ruby_is_bundled(const struct module *module);
