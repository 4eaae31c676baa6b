/* The Node in this process. Only functions of V8's and Node's public headers are called. */
#pragma once

#include "runtime/adapters/adapter.h"

struct v8_isolate;

/* A v8::Local, which is also what a napi_value is. It points to a slot that the collector updates.
 */
typedef const uintptr_t *v8_handle;

struct v8_location {
    int line, column; /* from 0 */
};

typedef void v8_collection_callback(struct v8_isolate *isolate, int type, int flags, void *data);

struct node_runtime {
    const struct module *module;
    unsigned v8_version; /* major * 100 + minor */

    struct v8_isolate *(*current_isolate)(void);
    bool (*is_in_context)(struct v8_isolate *);
    void (*after_collection)(struct v8_isolate *, v8_collection_callback *, void *, int types);
    void (*request_collection)(struct v8_isolate *, int type);
    void (*measure_heap)(struct v8_isolate *, size_t *statistics);
    void (*set_flags)(const char *flags);
    uint32_t (*hash_flags)(void);

    v8_handle (*current_trace)(struct v8_isolate *, int limit, int options);
    int (*trace_length)(v8_handle trace);
    v8_handle (*trace_frame)(v8_handle trace, struct v8_isolate *, uint32_t index);
    v8_handle (*frame_function)(v8_handle frame);
    v8_handle (*frame_script)(v8_handle frame);
    struct v8_location (*frame_location)(v8_handle frame);

    void *(*current_loop)(struct v8_isolate *);
    void (*add_cleanup_hook)(struct v8_isolate *, void (*hook)(void *), void *argument);
};

extern __attribute__((visibility("hidden"))) struct node_runtime node;
extern const struct adapter node_adapter;

/* Whether this is a run of `gc`, with Node attached. */
bool node_is_stressed(void);
