/* Reads Ruby's strings, arrays and wrapped structs without calling Ruby. */
#pragma once

#include "ruby_api.h"
#include "runtime/adapters/runtime_memory.h"

/* Empty unless `string` is one. */
struct runtime_text ruby_text_of(enum access access, ruby_value string);

/* 0 unless `array` is one, and has that item. */
ruby_value ruby_array_item(enum access access, ruby_value array, size_t index);

/* The struct that a T_DATA object points to, or 0. The read is checked. */
uintptr_t ruby_struct_of(ruby_value object);

enum {
    RUBY_DATA_POINTER = 32 /* RTypedData.data */
};
