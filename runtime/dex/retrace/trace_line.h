/* Finds the parts of a Java stack trace in a line of text, after any prefix that a logger added. */
#pragma once

#include "text_slice.h"

/* at module/some.Class.method(File.java:12) */
struct trace_frame {
    const char *at;
    struct slice class_name, method, file;
    const char *close; /* the last parenthesis */
    uint32_t line;
    bool has_line;
};

bool trace_find_frame(struct slice line, struct trace_frame *frame);

/* Finds the next word after `from` that stands where Java prints an exception's class. */
bool trace_find_exception(struct slice line, const char *from, struct slice *class_name);
