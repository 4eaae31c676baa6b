/* GC.count and its kin call nothing that could be hooked, so every call is traced. */
#include "ruby_counters.h"

#include "ruby_stack.h"
#include "runtime/adapters/objects.h"

enum {
    CALL_EVENTS = 0x08 | 0x20 /* RUBY_EVENT_CALL and RUBY_EVENT_C_CALL */
};

static const ruby_value *gc_module;
static ruby_value object_space;

static bool is_reader(const char *name, size_t length)
{
    static const char *const readers[] = {"count",          "stat",       "stat_heap",
                                          "latest_gc_info", "total_time", "count_objects"};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        if (strlen(readers[i]) == length && memcmp(readers[i], name, length) == 0)
            return true;
    return false;
}

/* Only a C method comes with its name. One that is written in Ruby has its frame by now. */
static void on_call(uint32_t event, ruby_value data, ruby_value receiver, ruby_id method)
{
    (void)event, (void)data;
    if (receiver != *gc_module && receiver != object_space)
        return;
    struct ruby_stack stack = ruby_stack_of_caller();
    struct ruby_frame frame = {0};
    const char *name = method ? ruby.rb_id2name(method) : NULL;
    if (name ? is_reader(name, strlen(name))
             : ruby_stack_next(&stack, &frame) &&
                   is_reader((const char *)frame.label.bytes, frame.label.length))
        counters_read(&ruby_adapter, THIS_CALL());
}

void ruby_counters_watch(void)
{
    if (rule_checks() != CHECK_COUNTERS)
        return;
    void (*add_hook)(__typeof__(on_call) *, uint32_t, ruby_value) =
        adapter_symbol(ruby.module, "rb_add_event_hook");
    gc_module = adapter_variable(ruby.module, "rb_mGC");
    object_space = ruby.rb_path2class("ObjectSpace");
    if (add_hook && gc_module)
        add_hook(on_call, CALL_EVENTS, 0);
}
