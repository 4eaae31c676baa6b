/* rb_gc() and GC.start do not suit an allocation: the first has no minor form, and either may run
 * finalizers or ignore GC.disable. So this reports that much memory has been allocated, and asks
 * for one more byte. Ruby then collects as it would inside any ruby_xmalloc, unless it may not. */
#include "ruby_collect.h"

#include "ruby_api.h"
#include "ruby_objects.h"

#include <string.h>

enum {
    /* The end of a lazy sweep may free enough to put off the collection. */
    ATTEMPTS = 3,
    PASS_KEYWORDS = 1, /* RB_PASS_KEYWORDS */
};

/* A free slot has no flags, and uses only its second word. */
struct free_slot {
    uintptr_t flags, next;
    uint64_t rest[];
};

/* Keys of GC.stat. */
static ruby_value malloc_limit, old_malloc_bytes, old_malloc_limit, major_count;

static ruby_value symbol(const char *name)
{
    return ruby.rb_id2sym(ruby.rb_intern(name));
}

void ruby_collect_prepare(void)
{
    malloc_limit = symbol("malloc_increase_bytes_limit");
    old_malloc_bytes = symbol("oldmalloc_increase_bytes");
    old_malloc_limit = symbol("oldmalloc_increase_bytes_limit");
    major_count = symbol("major_gc_count");
    ruby.rb_gc_stat(major_count); /* the first call allocates */
}

static bool collect_under_pressure(size_t bytes)
{
    size_t count = ruby.rb_gc_count();
    for (int attempt = 0; attempt < ATTEMPTS && ruby.rb_gc_count() == count; attempt++) {
        adapter_clear_stale_stack();
        ruby.rb_gc_adjust_memory_usage((ssize_t)bytes);
        ruby.ruby_xfree(ruby.ruby_xmalloc(1));
        ruby.rb_gc_adjust_memory_usage(-(ssize_t)bytes);
    }
    if (ruby.rb_gc_count() == count)
        return false;
    ruby.rb_gc_disable(); /* which finishes the marking and the sweep */
    ruby.rb_gc_enable();
    return true;
}

/* Short strings and arrays lie inside their slots, which may not be used again for a long time. */
static int poison_free_slots(void *start, void *end, size_t stride, void *unused)
{
    (void)unused;
    const uint64_t poisoned = UINT64_MAX / UINT8_MAX * ADAPTER_POISON_BYTE;
    for (char *next = start; next < (char *)end; next += stride) {
        struct free_slot *slot = (struct free_slot *)next;
        if (slot->flags == 0 && slot->rest[0] != poisoned)
            memset(slot->rest, ADAPTER_POISON_BYTE, stride - sizeof *slot);
    }
    return 0;
}

/* The next collection may die of what this one frees, so that is reported at once. */
static bool collect_and_survey(size_t pressure)
{
    adapter_poison_frees(true);
    bool has_run = collect_under_pressure(pressure);
    adapter_poison_frees(false);
    if (has_run)
        ruby_objects_survey(FATE_FREED);
    return has_run;
}

/* The minor collection comes first, as a major one would rescue an object that a missing write
 * barrier has hidden. One that runs above the old limit makes the next one major. */
static void collect(void *argument)
{
    struct injection *injection = argument;
    size_t pressure = ruby.rb_gc_stat(malloc_limit) + 1;
    size_t old_limit = ruby.rb_gc_stat(old_malloc_limit);
    if (injection->collections & COLLECT_MAJOR)
        pressure += old_limit;
    bool major_follows = ruby.rb_gc_stat(old_malloc_bytes) + pressure > old_limit;
    size_t majors = ruby.rb_gc_stat(major_count);

    if (!collect_and_survey(pressure)) {
        injection->collections = 0;
        return;
    }
    if (major_follows && ruby.rb_gc_stat(major_count) == majors)
        collect_and_survey(ruby.rb_gc_stat(malloc_limit) + 1);
    ruby.rb_objspace_each_objects(poison_free_slots, NULL);
}

/* GC.compact moves few objects. This moves all that may move, and then checks every reference. */
static void move_everything(void *unused)
{
    (void)unused;
    ruby_value gc = ruby.rb_path2class("GC");
    ruby_id verify = ruby.rb_intern("verify_compaction_references");
    if (!ruby.rb_respond_to(gc, verify)) /* as in a program that has not called ruby_options */
        return;
    ruby_value options = ruby.rb_hash_new();
    ruby.rb_hash_aset(options, symbol(ruby.layout->grow_heap), RUBY_TRUE);
    ruby.rb_hash_aset(options, symbol("toward"), symbol("empty"));
    ruby.rb_funcallv_kw(gc, verify, 1, &options, PASS_KEYWORDS);
    ruby_objects_survey(FATE_MOVED);
}

bool ruby_collect(struct injection injection)
{
    struct injection done = injection;
    adapter_unobserved(collect, &done);
    if (!done.collections)
        adapter_retract(injection);
    return done.collections != 0;
}

void ruby_compact(void)
{
    adapter_unobserved(move_everything, NULL);
}

/* Pressure would make every other collection a major one. */
static void collect_gently(void *has_run)
{
    ruby_value gc = ruby.rb_path2class("GC");
    ruby_id start = ruby.rb_intern("start");
    if (ruby.rb_gc_disable() != RUBY_FALSE)
        return;
    ruby.rb_gc_enable();
    if (!ruby.rb_respond_to(gc, start))
        return;
    ruby_value options = ruby.rb_hash_new();
    ruby.rb_hash_aset(options, symbol("full_mark"), RUBY_FALSE);
    ruby.rb_funcallv_kw(gc, start, 1, &options, PASS_KEYWORDS);
    *(bool *)has_run = true;
}

bool ruby_collect_gently(void)
{
    bool has_run = false;
    adapter_unobserved(collect_gently, &has_run);
    return has_run;
}
