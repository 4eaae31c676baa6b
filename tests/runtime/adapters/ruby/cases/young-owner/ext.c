/* A protected type stores without a barrier. In the test no harm comes of it: the owner dies young,
 * and the text is older than it. The other stores only look guilty. */
#include <ruby.h>

struct reader {
    VALUE text, name, lines, last_line, class;
};

static void mark(void *data)
{
    const struct reader *reader = data;
    rb_gc_mark_locations(&reader->text, &reader->class + 1);
}

static const rb_data_type_t type = {
    "Reader", {mark, RUBY_TYPED_DEFAULT_FREE}, 0, 0, RUBY_TYPED_WB_PROTECTED};

static struct reader *reader_of(VALUE self)
{
    return rb_check_typeddata(self, &type);
}

static VALUE allocate(VALUE class)
{
    return rb_data_typed_object_zalloc(class, sizeof(struct reader), &type);
}

/* The owner is brand new. */
static VALUE initialize(VALUE self, VALUE lines)
{
    reader_of(self)->lines = lines;
    return self;
}

/* libruby calls the barrier for these two. */
static VALUE set_name(VALUE self, VALUE name)
{
    return reader_of(self)->name = rb_iv_set(self, "@name", name);
}

static VALUE add_line(VALUE self, VALUE line)
{
    rb_ary_push(reader_of(self)->lines, line);
    return reader_of(self)->last_line = line;
}

/* It is kept for good. */
static VALUE choose_class(VALUE self, VALUE class)
{
    return reader_of(self)->class = class;
}

static VALUE configure(int count, VALUE *arguments, VALUE self)
{
    VALUE text = rb_hash_aref(arguments[count - 1], ID2SYM(rb_intern("text")));
#ifdef FIXED
    RB_OBJ_WRITE(self, &reader_of(self)->text, text);
#else
    reader_of(self)->text = text;
#endif
    return self;
}

void Init_ext(void)
{
    VALUE class = rb_define_class("Reader", rb_cObject);
    rb_define_alloc_func(class, allocate);
    rb_define_method(class, "initialize", initialize, 1);
    rb_define_method(class, "name=", set_name, 1);
    rb_define_method(class, "add_line", add_line, 1);
    rb_define_method(class, "choose_class", choose_class, 1);
    rb_define_method(class, "configure", configure, -1);
}
