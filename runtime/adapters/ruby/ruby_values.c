/* The layouts of rstring.h, rarray.h and rtypeddata.h that Ruby 3.1 to 4.0 have in common. */
#include "ruby_values.h"

#include "ruby_data.h"

/* Offsets in bytes. */
enum {
    STRING_LENGTH = 16,
    STRING_BYTES = 24, /* or a pointer to them */
    ARRAY_EMBEDDED_ITEMS = 16,
    ARRAY_LENGTH = 16,
    ARRAY_ITEMS = 32,
};

/* An object's flags. */
enum {
    STRING_NOT_EMBEDDED = 1 << 13,
    STRING_LENGTH_SHIFT = 14,
    STRING_LENGTH_MASK = 0x1f,
    ARRAY_EMBEDDED = 1 << 13,
    ARRAY_LENGTH_SHIFT = 15,
    ARRAY_LENGTH_MASK = 0x7f,
    ARRAY_LENGTH_MASK_OF_3_1 = 3,
};

struct runtime_text ruby_text_of(enum access access, ruby_value string)
{
    uintptr_t flags = runtime_field(access, string, 0);
    if ((flags & RUBY_TYPE_MASK) != RUBY_TYPE_STRING)
        return (struct runtime_text){0};
    size_t length = runtime_field(access, string, STRING_LENGTH);
    if (flags & STRING_NOT_EMBEDDED)
        return (struct runtime_text){runtime_field(access, string, STRING_BYTES), length};
    if (ruby.layout->string_length_in_flags)
        return (struct runtime_text){string + STRING_LENGTH,
                                     flags >> STRING_LENGTH_SHIFT & STRING_LENGTH_MASK};
    return (struct runtime_text){string + STRING_BYTES, length};
}

ruby_value ruby_array_item(enum access access, ruby_value array, size_t index)
{
    uintptr_t flags = runtime_field(access, array, 0);
    if ((flags & RUBY_TYPE_MASK) != RUBY_TYPE_ARRAY)
        return 0;
    size_t mask =
        ruby.layout->string_length_in_flags ? ARRAY_LENGTH_MASK_OF_3_1 : ARRAY_LENGTH_MASK;
    bool is_embedded = flags & ARRAY_EMBEDDED;
    size_t length = is_embedded ? flags >> ARRAY_LENGTH_SHIFT & mask
                                : runtime_field(access, array, ARRAY_LENGTH);
    uintptr_t items =
        is_embedded ? array + ARRAY_EMBEDDED_ITEMS : runtime_field(access, array, ARRAY_ITEMS);
    return index < length ? runtime_field(access, items, index * sizeof array) : 0;
}

uintptr_t ruby_struct_of(ruby_value object)
{
    bool is_data = ruby_is_object(object) &&
                   (runtime_field(ACCESS_CHECKED, object, 0) & RUBY_TYPE_MASK) == RUBY_TYPE_DATA;
    return is_data ? runtime_field(ACCESS_CHECKED, object, RUBY_DATA_POINTER) : 0;
}
