/* The threads that run finalizers and cleaners after a collection. */
#pragma once

#include <stdbool.h>

/* Whether the calling thread is one. Others wait for it, so it must force no collection. */
bool jvm_is_cleaner(void);

/* Waits until they are idle, or for a short while if they stay busy. */
void jvm_wait_for_cleaners(void);
