/* Tracks the objects that an add-on can lose. V8 moves its objects, so each goes by the address
 * that C holds: of a buffer's bytes, of a finalizer's data, or of a weak reference. */
#pragma once

#include "node_runtime.h"

struct napi_env;

void node_objects_prepare(void);

/* `value` is a view or an ArrayBuffer, of which the add-on has just taken the address. */
void node_buffer_exposed(const struct call *call, struct napi_env *env, v8_handle value);

/* `value` has just been tied to `data`, which is for a finalizer or is a weak reference. */
void node_object_wrapped(const struct call *call, struct napi_env *env, v8_handle value, void *data,
                         const char *type);
void node_object_finalized(void *data, bool is_forced);

/* A weak reference is emptied silently, so its object counts as freed when the add-on finds that.
 */
void node_reference_found_empty(void *reference);
