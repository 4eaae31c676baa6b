/* HotSpot's tracked objects (objects.h) are the weak references that an extension makes. */
#pragma once

#include "jvm_runtime.h"

/* Call it right after the crossing at `call`, while the object is still alive. */
void jvm_weak_reference_made(struct jni *env, const struct call *call, void *reference);

/* Call it after a forced collection. */
void jvm_weak_references_survey(struct jni *env);
