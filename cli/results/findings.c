/* Holds findings, and decides which of them are the same. */
#include "results.h"

#include "runtime/adapters/runtime_facts.h"

#include <fnmatch.h>
#include <string.h>

const char *finding_kind_name(const struct result_finding *finding)
{
    return finding->kind == FINDING_OTHER ? finding->other_kind : finding_kind_names[finding->kind];
}

bool finding_is_oom(const struct result_finding *finding)
{
    return finding->injection_count > 0 &&
           g_strcmp0(finding->injections[0].action, INJECTION_FAIL) == 0;
}

static const char *base_name(const char *path)
{
    return path ? basename(path) : "";
}

static bool matches(const char *glob, const char *text)
{
    return glob && text && fnmatch(glob, text, FNM_EXTMATCH) == 0;
}

bool results_frame_is_sanitizers(const struct result_frame *frame)
{
    return matches("lib@(@(a|t|l|ub)san.so|clang_rt.)*", base_name(frame->module)) ||
           matches("*(_)__@(@(a|t|l|m|ub)san|sanitizer|interceptor)[_:]*", frame->function);
}

static bool in_language_library(const struct result_frame *frame)
{
    static const char *const libraries[] = {"libc.so.",   "ld-linux",     "libstdc++.so.",
                                            "libc++.so.", "libgcc_s.so.", "libc++abi.so."};
    const char *name = base_name(frame->module);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_str_has_prefix(name, libraries[i]))
            return true;
    return results_frame_is_sanitizers(frame);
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

bool results_frame_is_runtimes(const struct result_frame *frame)
{
    for (const struct runtime_facts *const *facts = runtime_facts; *facts; facts++)
        if (matches((*facts)->modules, base_name(frame->module)) ||
            matches((*facts)->functions, frame->function))
            return true;
    return false;
}

/* Without debug info, only its name tells a template of the C++ library from the user's code. */
bool results_frame_is_boilerplate(const struct result_frame *frame)
{
    static const char *const headers[] = {"/usr/include/", "/include/c++/", "/include/ruby-",
                                          "/include/python3"};
    static const char *const names[] = {"std::", "__gnu_cxx::", "void std::", "operator new"};
    for (size_t i = 0; frame->file && i < G_N_ELEMENTS(headers); i++)
        if (strstr(frame->file, headers[i]))
            return true;
    for (size_t i = 0; !frame->file && frame->function && i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(frame->function, names[i]))
            return true;
    return g_strcmp0(frame->function, "_start") == 0;
}

bool results_frame_is_maintained(const struct results *results, const struct result_frame *frame)
{
    bool is_tested = false;
    for (guint i = 0; i < results->extensions->len; i++)
        is_tested |=
            ((struct result_extension *)results->extensions->pdata[i])->module == frame->module;
    return (is_tested || results_frame_is_own(frame)) && !results_frame_is_boilerplate(frame);
}

static bool is_telling(const struct result_frame *frame)
{
    return frame->file && !in_language_library(frame) && !results_frame_is_runtimes(frame) &&
           !results_frame_is_boilerplate(frame);
}

const struct result_frame *results_telling_frame(const struct results *results,
                                                 struct result_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        if (is_telling(frame))
            return frame;
    }
    return stack.depth ? results_frame(results, stack.frames[results_own_frame(results, stack)])
                       : NULL;
}

static uint8_t claim_of(const struct results *results, const struct result_frame *frame)
{
    enum {
        PLUMBING = 1,
        NAMELESS,
        NAMED,
        TELLING,
        MAINTAINED,
    };
    if (frame->function && results_frame_is_maintained(results, frame))
        return MAINTAINED;
    if (is_telling(frame))
        return TELLING;
    if (in_language_library(frame) || results_frame_is_boilerplate(frame))
        return PLUMBING;
    return frame->function ? NAMED : NAMELESS;
}

const struct result_frame *results_charged_frame(const struct results *results,
                                                 struct result_stack stack, uint8_t *claims)
{
    const struct result_frame *charged = NULL;
    for (uint32_t i = 0, best = 0; i < stack.depth; i++) {
        const uint32_t index = stack.frames[i];
        if (!claims[index])
            claims[index] = claim_of(results, results_frame(results, index));
        if (claims[index] > best) {
            best = claims[index];
            charged = results_frame(results, index);
        }
    }
    return charged;
}

/* Folders are ignored, because shards may have run in different ones. */
static bool same_frame(const struct result_frame *x, const struct result_frame *y)
{
    return x->offset == y->offset && x->line == y->line && x->function == y->function &&
           strcmp(base_name(x->module), base_name(y->module)) == 0 &&
           strcmp(base_name(x->file), base_name(y->file)) == 0;
}

bool results_same_location(const struct results *results, struct result_stack a,
                           struct result_stack b)
{
    if (a.depth == 0 || b.depth == 0)
        return false;
    const struct result_frame *x = results_frame(results, a.frames[results_own_frame(results, a)]);
    const struct result_frame *y = results_frame(results, b.frames[results_own_frame(results, b)]);
    return same_frame(x, y);
}

/* A line may have been inlined in several places. */
static bool same_place(const struct results *results, uint32_t a, uint32_t b)
{
    struct result_frame x = *results_frame(results, a), y = *results_frame(results, b);
    if (x.line)
        x.offset = y.offset;
    return same_frame(&x, &y);
}

uint32_t results_shared_frames(const struct results *results, struct result_stack a,
                               struct result_stack b)
{
    uint32_t count = 0;
    while (count < MIN(a.depth, b.depth) &&
           same_place(results, a.frames[a.depth - 1 - count], b.frames[b.depth - 1 - count]))
        count++;
    return count;
}

bool results_frame_is_users(const struct result_frame *frame)
{
    if (frame->kind != RESULT_FRAME_NATIVE)
        return frame->file != NULL;
    return frame->module && !in_language_library(frame) && !results_frame_is_runtimes(frame);
}

/* One line of a script, or a few native frames in a row: the first may be a mere wrapper. */
static struct result_stack origin_of(const struct results *results, struct result_stack stack)
{
    const uint32_t most_frames = 3;
    struct result_stack origin = {0};
    for (uint32_t i = 0; i < stack.depth && origin.depth < most_frames; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        bool is_native = frame->kind == RESULT_FRAME_NATIVE;
        if (origin.depth && !(is_native && results_frame_is_users(frame)))
            break;
        if (results_frame_is_users(frame) && origin.depth++ == 0)
            origin.frames = &stack.frames[i];
        if (origin.depth && !is_native)
            break;
    }
    return origin;
}

bool results_same_origin(const struct results *results, struct result_stack a,
                         struct result_stack b)
{
    a = origin_of(results, a);
    b = origin_of(results, b);
    for (uint32_t i = 0; i < a.depth; i++)
        if (i == b.depth ||
            !same_frame(results_frame(results, a.frames[i]), results_frame(results, b.frames[i])))
            return false;
    return a.depth > 0 && a.depth == b.depth;
}

static bool is_from_script(const struct results *results, struct result_stack stack)
{
    struct result_stack origin = origin_of(results, stack);
    return origin.depth && results_frame(results, origin.frames[0])->kind != RESULT_FRAME_NATIVE;
}

static struct result_stack stack_of_injection(const struct results *results,
                                              const struct result_finding *finding, uint32_t index)
{
    const struct result_site *site =
        index < finding->injection_count
            ? results_find_site(results, finding->injections[index].site)
            : NULL;
    return site ? site->stack : (struct result_stack){0};
}

/* Whether both collections ran in native code of the user's, with no function in common. */
static bool were_collected_apart(const struct results *results, const struct result_finding *a,
                                 const struct result_finding *b)
{
    struct result_stack x =
        origin_of(results, stack_of_injection(results, a, a->lost->injection - 1));
    struct result_stack y =
        origin_of(results, stack_of_injection(results, b, b->lost->injection - 1));
    for (uint32_t i = 0; i < x.depth; i++)
        for (uint32_t j = 0; j < y.depth; j++)
            if (results_frame(results, x.frames[i])->function ==
                results_frame(results, y.frames[j])->function)
                return false;
    return x.depth && y.depth && !is_from_script(results, x) && !is_from_script(results, y);
}

/* A script may make the objects in many places, and lose them all to one holder or one use. It may
 * also make them in one place, and pass them to several functions that each fail to root them. */
static bool same_loss(const struct results *results, const struct result_finding *first,
                      const struct result_finding *second)
{
    const struct result_lost *a = first->lost, *b = second->lost;
    if (!a || !b || g_strcmp0(a->fate, b->fate) != 0)
        return false;
    if (results_same_origin(results, a->used, b->used))
        return true;
    bool are_from_script = is_from_script(results, a->stack) && is_from_script(results, b->stack);
    if (results_same_origin(results, a->stack, b->stack))
        return !are_from_script || a->holder || b->holder ||
               !were_collected_apart(results, first, second);
    return are_from_script && a->holder && g_strcmp0(a->holder, b->holder) == 0 &&
           g_strcmp0(a->type, b->type) == 0 &&
           (!a->holder_stack.depth ||
            results_same_origin(results, a->holder_stack, b->holder_stack));
}

static bool same_breach(const struct result_finding *a, const struct result_finding *b)
{
    return a->kind == FINDING_RULE && b->kind == FINDING_RULE && g_strcmp0(a->rule, b->rule) == 0 &&
           g_strcmp0(a->function, b->function) == 0;
}

struct result_stack results_leak_owner(const struct results *results,
                                       const struct result_finding *finding)
{
    struct result_stack stack = finding->stack;
    uint32_t shared =
        results_shared_frames(results, stack, stack_of_injection(results, finding, 0));
    uint32_t inner =
        shared < stack.depth ? stack.depth - 1 - shared : results_own_frame(results, stack);
    return inner ? (struct result_stack){stack.frames + inner, stack.depth - inner} : stack;
}

/* For findings of oom that have the same kind. Changed output has no stack of its own. */
static bool same_cause(const struct results *results, const struct result_finding *a,
                       const struct result_finding *b)
{
    if (a->kind == FINDING_LEAK)
        return a->stack.depth && b->stack.depth &&
               same_place(results, results_leak_owner(results, a).frames[0],
                          results_leak_owner(results, b).frames[0]);
    if (!a->output_changed || !b->output_changed)
        return a->signal == b->signal && results_same_location(results, a->stack, b->stack);
    struct result_stack x = stack_of_injection(results, a, 0),
                        y = stack_of_injection(results, b, 0);
    return results_same_origin(results, x, y) ||
           (g_strcmp0(a->output, b->output) == 0 && results_same_location(results, x, y));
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

static const struct result_lost *keep_lost(struct results *results, struct result_lost lost)
{
    const char **texts[] = {&lost.type, &lost.fate, &lost.holder, &lost.marker, &lost.advice};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = results_intern(results, *texts[i]);
    lost.stack = results_copy_stack(results, lost.stack);
    lost.used = results_copy_stack(results, lost.used);
    lost.holder_stack = results_copy_stack(results, lost.holder_stack);
    return memcpy(results_allocate(results, sizeof lost), &lost, sizeof lost);
}

/* Copies everything but the injections. */
static struct result_finding keep_failure(struct results *results, struct result_finding finding)
{
    finding.stack = results_copy_stack(results, finding.stack);
    finding.touched = results_copy_stack(results, finding.touched);
    const char **texts[] = {&finding.other_kind, &finding.rule,          &finding.function,
                            &finding.advice,     &finding.output,        &finding.dump,
                            &finding.replay,     &finding.source_replay, &finding.report};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = results_intern(results, *texts[i]);
    finding.test = results_copy_test(results, finding.test);
    struct result_leak *leaks = results_allocate(results, finding.leak_count * sizeof *leaks);
    for (uint32_t i = 0; i < finding.leak_count; i++) {
        leaks[i] = finding.leaks[i];
        leaks[i].stack = results_copy_stack(results, leaks[i].stack);
    }
    finding.leaks = leaks;
    if (finding.lost)
        finding.lost = keep_lost(results, *finding.lost);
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
        if (same_breach(known, finding) || same_loss(results, known, finding)) {
            for (uint32_t j = 0; j < finding->injection_count; j++)
                keep_injection(results, finding->injections[j]);
            return;
        }
        if (known->lost && finding->lost) /* one collection can lose two objects */
            continue;
        if (known->kind != finding->kind || finding_is_oom(known) != oom)
            continue;
        if (finding->injection_count > 0 && has_sites_of(known, finding) &&
            (oom || has_sites_of(finding, known)))
            return;
        if (oom && same_cause(results, known, finding)) {
            join(results, known, finding);
            return;
        }
    }
    results_append_finding(results, finding);
}
