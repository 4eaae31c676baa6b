/* Reads a short temporary string after ruby_xmalloc, which may collect like any allocation. Its
 * bytes lie inside the freed object, where they stay intact until the slot is used again. */
#include <ruby.h>
#include <string.h>

/* Inlined, it can leave the string in a register that the collector happens to scan. */
static __attribute__((noinline)) const char *digits_of(VALUE text)
{
    return RSTRING_PTR(text);
}

static VALUE reversed(VALUE self, VALUE number)
{
    VALUE text = rb_obj_as_string(number);
    const char *digits = digits_of(text);
    long length = (long)strlen(digits);
    char *copy = xmalloc((size_t)length);
    for (long i = 0; i < length; i++)
        copy[i] = digits[length - 1 - i];
#ifdef FIXED
    RB_GC_GUARD(text);
#endif
    VALUE result = rb_str_new(copy, length);
    xfree(copy);
    return result;
}

void Init_ext(void)
{
    rb_define_global_function("reversed", reversed, 1);
}
