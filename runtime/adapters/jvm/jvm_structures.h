/* HotSpot's private structures, found through the tables that it exports for debuggers. */
#pragma once

#include <stdint.h>

/* A field's offset in one of its classes, or -1. */
int64_t jvm_field_offset(const char *type, const char *field);

/* The variable behind an -XX flag, or null. */
void *jvm_flag(const char *name);

/* The JDK's feature release, such as 17, or 0 if it is unknown. */
unsigned jvm_release(void);
