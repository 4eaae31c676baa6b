/* Finds Python's objects in its allocator's blocks, and tracks them for objects.h. It all needs
 * the GIL. */
#pragma once

#include "python_runtime.h"

/* The object in a block that is in use, or null if it holds something else. */
struct python_object *python_object_in(uintptr_t block);

/* Whether the cycle collector has this container on one of its lists. */
bool python_object_is_tracked(const struct python_object *object);

/* The tp_traverse or the tp_dealloc that an extension has written for the type or a base, or 0. */
uintptr_t python_extension_traverse(const struct python_type *type);
uintptr_t python_extension_dealloc(const struct python_type *type);

/* Call it when the allocator has been wrapped. */
void python_objects_prepare(void);

/* Call it before a forced collection. */
void python_objects_survey(void);

bool python_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder);
