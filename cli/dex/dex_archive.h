/* Takes the DEX files out of an .apk or .jar file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns false to stop, after saying why. `name` is like app.apk!classes2.dex. */
typedef bool archive_visitor(void *context, const char *name, const void *bytes, size_t size);

/* Visits classes.dex, classes2.dex and so on, up to the first that is missing, as Android does. */
bool dex_archive_visit(const char *path, archive_visitor *visit, void *context);
