/* Tracks libgc's objects, for objects.h. */
#pragma once

#include "runtime/adapters/objects.h"

extern const struct adapter boehm_adapter;

/* If the library lacks a function that is needed, no object is reported. */
void boehm_objects_prepare(const struct module *library);

void boehm_object_made(const struct call *call, const void *object, size_t bytes);

/* Runs a full collection with `collect`, and reports and poisons what that frees. */
void boehm_objects_survey(void (*collect)(void));

bool boehm_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder);
