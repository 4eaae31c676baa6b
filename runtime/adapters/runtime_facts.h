/* What the command knows of a runtime. It cannot link an adapter, whose interposers would take over
 * its own calls, so each adapter's folder keeps this apart in a file named facts.c. */
#pragma once

struct runtime_facts {
    const char *title;      /* in the list of supported collectors; null to stay out of it */
    const char *modules[2]; /* how the file names of its library and its executable begin */
    /* For a runtime that follows its reason for an abort with a long report: how the reason's line
     * begins, and a text in the rest of the report. */
    const char *abort_reason, *abort_report;
};

#define ADAPTER(name) extern const struct runtime_facts name##_facts;
#include "adapter_table.h"
#undef ADAPTER

/* Ends with null. */
static const struct runtime_facts *const runtime_facts[] = {
#define ADAPTER(name) &name##_facts,
#include "adapter_table.h"
#undef ADAPTER
    0};
