/* What the command knows of a runtime. It cannot link an adapter, whose interposers would take over
 * its own calls, so each adapter's folder keeps this apart in a file named facts.c. */
#pragma once

#include "object_terms.h"

#include <string.h>

struct rule_facts {
    const char *name;   /* as the adapter reports it, and as results keep it */
    const char *deed;   /* follows the guilty function's name */
    const char *advice; /* the harm, and then the fix */
};

struct runtime_facts {
    const char *title;   /* in the list of supported collectors; null to stay out of it */
    const char *modules; /* an extended glob for the file names of its library and executable */
    /* For one that is linked into the user's program: a glob for the functions of its API. */
    const char *functions;
    /* For a runtime that follows its reason for an abort with a long report: how the reason's line
     * begins, and a text in the rest of the report. */
    const char *abort_reason, *abort_report;
    /* The likely fix for an object that was freed, by what still pointed to it. The first stands in
     * for any that is null. */
    const char *if_freed[HOLDER_KINDS];
    const char *if_moved, *if_visited;
    struct rule_facts rules[2];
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

/* Null for a rule that no runtime has. */
static inline const struct rule_facts *runtime_facts_rule(const char *name)
{
    for (const struct runtime_facts *const *facts = runtime_facts; name && *facts; facts++)
        for (size_t i = 0; i < sizeof(*facts)->rules / sizeof *(*facts)->rules; i++)
            if ((*facts)->rules[i].name && strcmp((*facts)->rules[i].name, name) == 0)
                return &(*facts)->rules[i];
    return NULL;
}
