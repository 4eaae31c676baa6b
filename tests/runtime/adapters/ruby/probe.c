/* Native frames for frames.rb to stand among. */
#include <ruby.h>
#include <ruby/thread.h>

#include "../probe_stop.h"

static void *wait_here(void *unused)
{
    probe_stop();
    return unused;
}

/* Prints the backtrace that includes this method's own frame. */
static VALUE halt(VALUE self)
{
    rb_funcall(self, rb_intern("print_backtrace"), 0);
    if (getenv("PROBE_FIFO"))
        rb_thread_call_without_gvl(wait_here, NULL, NULL, NULL);
    else
        probe_stop();
    return Qnil;
}

static VALUE yield_from_c(VALUE self)
{
    rb_yield(Qnil);
    return Qnil;
}

static VALUE changes_while_allocating(VALUE self, VALUE make_garbage)
{
    rb_funcall(make_garbage, rb_intern("call"), 0);
    VALUE before = rb_gv_get("$finalized");
    rb_ary_new();
    rb_str_new_cstr("one more");
    return before == rb_gv_get("$finalized") ? Qfalse : Qtrue;
}

void Init_probe(void)
{
    rb_define_global_function("halt", halt, 0);
    rb_define_global_function("call_back", yield_from_c, 0);
    rb_define_global_function("changes_while_allocating?", changes_while_allocating, 1);
}
