/* Follows objects from their site to their fate. runtime/adapters/objects.h has the contracts. */
#pragma once

#include "runtime/adapters/objects.h"

enum object_role tracking_made(const struct adapter *adapter, const struct call *call,
                               uintptr_t object, size_t bytes);
void tracking_name(uintptr_t object, const char *type);
enum object_role tracking_gone(uintptr_t object, enum object_fate fate);
void tracking_survey(const struct adapter *adapter, object_judge *judge, void *context);

/* A block from malloc may turn out to hold a lost object. tracking_gone forgets it. */
void tracking_note_block(const struct call *call, uintptr_t block, size_t bytes);
