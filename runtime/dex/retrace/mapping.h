/* A parsed R8 or ProGuard mapping. */
#pragma once

#include "text_slice.h"

#include <stackshake/dex.h>

struct line_range {
    uint32_t first, last;
};

/* One line of the file about a method. Consecutive ones with the same new name and the same new
 * lines are a "chain" of inlined calls, innermost first. */
struct mapped_method {
    const char *new_name;
    const char *class_name; /* where it was inlined from, or null */
    const char *name;
    const char *note;   /* the text of its rewriteFrame and outlineCallsite comments, or null */
    uint64_t signature; /* a hash that tells overloads apart */
    struct line_range new_lines, lines;
    uint32_t order; /* in the file */
    bool has_new_lines, has_lines;
    bool synthesized, outline; /* these hold for all lines that have the same signature */
};

struct method_run {
    const struct mapped_method *start, *end;
};

struct mapped_class {
    const char *new_name, *name;
    const char *file;                  /* or null */
    size_t first_method, method_count; /* sorted by new name, then as in the file */
};

/* For the classes that inlined calls name. */
struct class_file {
    const char *class_name, *file;
};

struct shake_mapping {
    char *strings;
    struct mapped_class *classes; /* sorted by new name */
    struct mapped_method *methods;
    struct class_file *files; /* sorted by class */
    size_t class_count, method_count, file_count;
};

/* A frame of an obfuscated stack. */
struct mapping_query {
    const struct mapped_class *class;
    struct slice method;
    uint32_t line;
    bool has_line;       /* a line of 0 counts as one, but matches as none does */
    struct slice thrown; /* the exception's original class, for the frame that threw it */
};

/* Sorts what the parser has read, for the three searches below. Returns false without memory. */
bool mapping_index(struct shake_mapping *mapping);

const struct mapped_class *mapping_find_class(const struct shake_mapping *mapping,
                                              struct slice new_name);
struct method_run mapping_find_methods(const struct shake_mapping *mapping,
                                       const struct mapped_class *class, struct slice new_name);
const char *mapping_find_file(const struct shake_mapping *mapping, const char *class_name);

/* As shake_mapping_restore, but a method or line that the mapping lacks gives no reading. */
size_t mapping_find_frames(const struct shake_mapping *mapping, struct mapping_query query,
                           uint32_t *carry,
                           void (*visit)(void *context, const struct shake_source_frame *frame),
                           void *context);

/* The likely source file of a class whose mapping records none: a stem, and a static extension.
 * `obfuscated` is the file that the stack gave. */
struct slice mapping_guess_file(const char *class_name, struct slice obfuscated,
                                const char **extension);
