/* The try ranges and exception handlers that follow a method's instructions. */
#pragma once

#include "dex_file.h"

struct dex_tries {
    struct dex_table ranges;
    struct cursor handlers; /* at the list of handler sets; failed if the ranges are cut off */
};

/* One set of handlers: the typed ones, then perhaps a catch-all. */
struct dex_handlers {
    struct cursor bytes;
    uint32_t typed;
    bool catch_all;
};

struct dex_tries dex_tries_of(const struct shake_dex *dex, const struct shake_dex_method *method);

/* The handlers of the instruction at `pc`; none if it is in no range. */
struct dex_handlers dex_tries_find(const struct dex_tries *tries, uint32_t pc);

/* Reads the set at `bytes`. */
struct dex_handlers dex_handlers_start(struct cursor bytes);

/* Stores the next handler's pc. Returns false at the end of the set or of the bytes. */
bool dex_handlers_next(struct dex_handlers *handlers, uint32_t *pc);
