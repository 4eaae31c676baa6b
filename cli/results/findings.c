/* Holds findings, and decides which of them are the same. */
#include "results.h"

#include "runtime/adapters/runtime_facts.h"

#include <string.h>

bool finding_is_oom(const struct result_finding *finding)
{
    return finding->injection_count > 0 &&
           g_strcmp0(finding->injections[0].action, INJECTION_FAIL) == 0;
}

static const char *base_name(const char *path)
{
    return path ? basename(path) : "";
}

static bool module_starts_with(const struct result_frame *frame, const char *const *prefixes,
                               size_t count)
{
    const char *name = base_name(frame->module);
    for (size_t i = 0; i < count; i++)
        if (prefixes[i] && g_str_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

static bool in_language_library(const struct result_frame *frame)
{
    static const char *const libraries[] = {"libc.so.",   "ld-linux",     "libstdc++.so.",
                                            "libc++.so.", "libgcc_s.so.", "libc++abi.so."};
    return module_starts_with(frame, libraries, G_N_ELEMENTS(libraries));
}

uint32_t results_own_frame(const struct results *results, struct result_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        /* A call through a null pointer leaves a first frame that is nowhere. */
        if ((frame->module || frame->function) && !in_language_library(frame))
            return i;
    }
    return 0;
}

/* Even where a runtime's own frames have source lines, the user's code tells more. */
static bool in_runtime(const struct result_frame *frame)
{
    for (const struct runtime_facts *const *facts = runtime_facts; *facts; facts++)
        if (module_starts_with(frame, (*facts)->modules, G_N_ELEMENTS((*facts)->modules)))
            return true;
    return false;
}

const struct result_frame *results_telling_frame(const struct results *results,
                                                 struct result_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        if (frame->file && !in_language_library(frame) && !in_runtime(frame))
            return frame;
    }
    return stack.depth ? results_frame(results, stack.frames[results_own_frame(results, stack)])
                       : NULL;
}

/* Folders are ignored, because shards may have run in different ones. */
static bool same_location(const struct results *results, struct result_stack a,
                          struct result_stack b)
{
    if (a.depth == 0 || b.depth == 0)
        return false;
    const struct result_frame *x = results_frame(results, a.frames[results_own_frame(results, a)]);
    const struct result_frame *y = results_frame(results, b.frames[results_own_frame(results, b)]);
    return x->offset == y->offset && x->line == y->line && x->function == y->function &&
           strcmp(base_name(x->module), base_name(y->module)) == 0;
}

static bool has_site(const struct result_finding *finding, uint64_t site)
{
    for (uint32_t i = 0; i < finding->injection_count; i++)
        if (finding->injections[i].site == site)
            return true;
    return false;
}

static bool has_sites_of(const struct result_finding *finding, const struct result_finding *other)
{
    for (uint32_t i = 0; i < other->injection_count; i++)
        if (!has_site(finding, other->injections[i].site))
            return false;
    return true;
}

static struct result_injection keep_injection(struct results *results,
                                              struct result_injection injection)
{
    struct result_site *site = results_find_site(results, injection.site);
    if (site) {
        site->outcome = SITE_FAILED;
        site->injections = MAX(site->injections, 1);
    }
    injection.action = results_intern(results, injection.action);
    injection.replay = results_intern(results, injection.replay);
    return injection;
}

/* Copies everything but the injections. */
static struct result_finding keep_failure(struct results *results, struct result_finding finding)
{
    finding.stack = results_copy_stack(results, finding.stack);
    finding.output = results_intern(results, finding.output);
    finding.dump = results_intern(results, finding.dump);
    finding.replay = results_intern(results, finding.replay);
    return finding;
}

void results_append_finding(struct results *results, const struct result_finding *finding)
{
    struct result_injection *injections =
        results_allocate(results, finding->injection_count * sizeof *injections);
    for (uint32_t i = 0; i < finding->injection_count; i++)
        injections[i] = keep_injection(results, finding->injections[i]);
    struct result_finding own = keep_failure(results, *finding);
    own.injections = injections;
    g_array_append_val(results->findings, own);
}

static int compare_sites(const void *left, const void *right)
{
    const struct result_injection *a = left, *b = right;
    return (a->site > b->site) - (a->site < b->site);
}

/* The lowest site id speaks for the group, so that the order of arrival makes no difference. */
static void join(struct results *results, struct result_finding *group,
                 const struct result_finding *finding)
{
    uint32_t count = group->injection_count;
    struct result_injection *injections =
        results_allocate(results, (count + finding->injection_count) * sizeof *injections);
    memcpy(injections, group->injections, count * sizeof *injections);
    for (uint32_t i = 0; i < finding->injection_count; i++)
        if (!has_site(group, finding->injections[i].site))
            injections[count++] = keep_injection(results, finding->injections[i]);
    qsort(injections, count, sizeof *injections, compare_sites);

    if (!has_site(group, injections[0].site))
        *group = keep_failure(results, *finding);
    group->injections = injections;
    group->injection_count = count;
}

void results_add_finding(struct results *results, const struct result_finding *finding)
{
    bool oom = finding_is_oom(finding);
    for (guint i = 0; i < results->findings->len; i++) {
        struct result_finding *known = results_finding(results, i);
        if (known->kind != finding->kind || finding_is_oom(known) != oom)
            continue;
        if (finding->injection_count > 0 && has_sites_of(known, finding) &&
            (oom || has_sites_of(finding, known)))
            return;
        if (oom && known->signal == finding->signal &&
            same_location(results, known->stack, finding->stack)) {
            join(results, known, finding);
            return;
        }
    }
    results_append_finding(results, finding);
}
