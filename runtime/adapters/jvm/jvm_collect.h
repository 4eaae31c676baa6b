/* Runs a forced collection so that its consequences show at once. */
#pragma once

#include "jvm_runtime.h"

/* Call it once, before the program makes its objects. */
void jvm_collect_prepare(struct jni *env);

/* Returns false if none ran. `code` is whose code the thread is in. */
bool jvm_collect(struct jni *env, enum jvm_code code);
