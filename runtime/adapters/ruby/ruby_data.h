/* Reads the objects in which extensions wrap their structs, T_DATA. */
#pragma once

#include "ruby_api.h"

/* ruby_value_type, in an object's first word. */
enum ruby_type {
    RUBY_TYPE_NONE = 0,
    RUBY_TYPE_OBJECT = 1,
    RUBY_TYPE_CLASS = 2,
    RUBY_TYPE_MODULE = 3,
    RUBY_TYPE_STRING = 5,
    RUBY_TYPE_ARRAY = 7,
    RUBY_TYPE_HASH = 8,
    RUBY_TYPE_DATA = 12,
    RUBY_TYPE_FIRST_INTERNAL = 26, /* T_IMEMO */
    RUBY_TYPE_MASK = 31,
};

/* rb_data_type_t */
struct ruby_data_type {
    const char *name;
    void *mark; /* a function, or with RUBY_MARKS_BY_LIST a list of offsets */
    void *unread_functions[4];
    const struct ruby_data_type *parent;
    void *unread_data;
    uintptr_t flags;
};

enum {
    RUBY_IS_PROTECTED = 1 << 5, /* RUBY_TYPED_WB_PROTECTED */
    RUBY_MARKS_BY_LIST = 1 << 14,
};

struct ruby_data {
    const struct ruby_data_type *type; /* null if the object is untyped */
    void *mark_function;               /* or null */
    uintptr_t data;
};

static inline uintptr_t ruby_word(ruby_value object, size_t offset)
{
    return *(const uintptr_t *)(object + offset);
}

static inline enum ruby_type ruby_type_of(ruby_value object)
{
    return ruby_word(object, 0) & RUBY_TYPE_MASK;
}

/* Whether it is more than a word, unlike nil or a small Integer. */
static inline bool ruby_is_object(ruby_value value)
{
    const ruby_value immediate_bits = 7, old_nil = 8;
    return !(value & immediate_bits) && value > old_nil;
}

static inline bool ruby_is_module(ruby_value object)
{
    return ruby_type_of(object) == RUBY_TYPE_CLASS || ruby_type_of(object) == RUBY_TYPE_MODULE;
}

static inline bool ruby_is_data(ruby_value value)
{
    return ruby_is_object(value) && ruby_type_of(value) == RUBY_TYPE_DATA;
}

/* Up to Ruby 3.4, the word after the type is 1 or 3 in a typed object, and an untyped one has its
 * free function there. From 4.0 a flag tells, and the low bit of the type says that it is embedded.
 */
static inline struct ruby_data ruby_data_of(ruby_value object)
{
    const size_t mark_offset = 16, typed_offset = 24, data_offset = 32;
    const uintptr_t typed_flag = 1 << 6;
    uintptr_t word = ruby_word(object, typed_offset);
    bool has_flag = ruby.layout->data_type == typed_offset;
    if (has_flag ? !(ruby_word(object, 0) & typed_flag) : word != 1 && word != 3)
        return (struct ruby_data){NULL, (void *)ruby_word(object, mark_offset),
                                  ruby_word(object, data_offset)};
    const struct ruby_data_type *type =
        (const void *)(ruby_word(object, ruby.layout->data_type) & ~(uintptr_t)1);
    bool is_embedded = word & (has_flag ? 1 : 2);
    return (struct ruby_data){type, type->flags & RUBY_MARKS_BY_LIST ? NULL : type->mark,
                              is_embedded ? object + data_offset : ruby_word(object, data_offset)};
}
