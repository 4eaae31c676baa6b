/* Reads a string that nothing keeps alive. The test does not look at the result. */
#include <ruby.h>

static VALUE initials(VALUE self, VALUE object)
{
    VALUE text = rb_funcall(object, rb_intern("to_s"), 0);
    const char *next = RSTRING_PTR(text), *end = next + RSTRING_LEN(text);
    VALUE letters = rb_ary_new();
    for (; next < end; next += 8)
        rb_ary_push(letters, rb_str_new(next, 1));
#ifdef FIXED
    RB_GC_GUARD(text);
#endif
    return letters;
}

void Init_ext(void)
{
    rb_define_global_function("initials", initials, 1);
}
