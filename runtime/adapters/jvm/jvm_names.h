/* Names a Java frame as a stack trace does. */
#pragma once

#include "jvm_runtime.h"

/* Needs an attached thread in native code. Returns false for a frame of a hidden class, such as a
 * lambda's, which stack traces leave out. It still gets a name that is the same in every run. */
bool jvm_name_frame(struct jni *env, struct java_frame frame, struct managed_name *name);

/* Leaves `name` as it is if that fails. The object must be alive. */
void jvm_name_class_of(struct jni *env, void *object, char *name, size_t size);
