/* Tracks Ruby's objects, for objects.h. All of it needs the GVL. */
#pragma once

#include "ruby_api.h"

/* Call it once Ruby can allocate, under `gc`. */
void ruby_objects_prepare(void);

void ruby_object_made(const struct call *call, ruby_value object);

/* Keeps an object alive and in its place, for good. */
void ruby_object_keep(ruby_value object);

/* The name of its class, or of its kind if Ruby hides it. The text may not outlast a collection. */
const char *ruby_object_type(ruby_value object);

/* Gives this fate to each tracked object that has left its slot. */
void ruby_objects_survey(enum object_fate fate);

bool ruby_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder);
