/* Two unrelated bugs, and a correct function that ends in a tail call. */
#include <ruby.h>

static VALUE greeting, farewell;

static VALUE prepare(VALUE self, VALUE name)
{
    greeting = rb_sprintf("hello %" PRIsVALUE, name);
    return Qnil;
}

static VALUE greet(VALUE self)
{
    return rb_str_dup(greeting);
}

static VALUE remember(VALUE self, VALUE text)
{
    farewell = text;
    return Qnil;
}

static VALUE recall(VALUE self)
{
    return rb_str_dup(farewell);
}

static VALUE twice(VALUE self, VALUE text)
{
    return rb_str_plus(text, text);
}

void Init_ext(void)
{
    rb_define_global_function("prepare", prepare, 1);
    rb_define_global_function("greet", greet, 0);
    rb_define_global_function("remember", remember, 1);
    rb_define_global_function("recall", recall, 0);
    rb_define_global_function("double", twice, 1);
}
