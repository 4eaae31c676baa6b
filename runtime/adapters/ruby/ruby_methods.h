/* Watches the definition of methods that are written in C. */
#pragma once

#include "ruby_api.h"
#include "runtime/adapters/runtime_memory.h"
#include "runtime/adapters/thunks.h"

/* The name that such a method was defined with, or none. Async-signal-safe, unlike rb_id2name. */
struct runtime_text ruby_method_name(ruby_id id);

/* Runs before each method of an extension, under `gc`. ruby.c defines it. */
thunk_hook ruby_method_entered;
