/* Made here, freed here, used here. */
#include "story.h"

#include "wording.h"

#include <string.h>

static void clear_chapter(void *chapter)
{
    g_free(((struct chapter *)chapter)->heading);
}

static void add_stack(GArray *story, const char *heading, struct result_stack stack, bool is_effect)
{
    if (stack.depth)
        g_array_append_vals(story,
                            &(struct chapter){g_strdup(heading), stack, .is_effect = is_effect}, 1);
}

struct chapter story_injection(const struct results *results, const struct result_finding *finding,
                               uint32_t index)
{
    const struct result_injection *injection = &finding->injections[index];
    const struct result_site *site = results_find_site(results, injection->site);
    bool is_fatal = finding->lost && finding->lost->injection == index + 1;
    struct chapter chapter = {.heading = is_fatal
                                             ? wording_fatal_injection(finding->lost, injection)
                                             : wording_injection(injection)};
    if (site) {
        chapter.stack = site->stack;
        chapter.end = site->end;
        chapter.site = site;
    }
    return chapter;
}

static const char *heading_of_failure(enum finding_kind kind)
{
    switch (kind) {
    case FINDING_CRASH:
        return "Then the program crashed here";
    case FINDING_HANG:
        return "Then the program hung here";
    case FINDING_USE:
        return "Then freed memory was used here";
    case FINDING_SANITIZER:
        return "Then the sanitizer reported an error here";
    default:
        return "Seen here";
    }
}

GArray *story_of(const struct results *results, const struct result_finding *finding)
{
    GArray *story = g_array_new(FALSE, FALSE, sizeof(struct chapter));
    g_array_set_clear_func(story, clear_chapter);
    const struct result_lost lost = finding->lost ? *finding->lost : (struct result_lost){0};
    add_stack(story, "Made here", lost.stack, false);
    for (uint32_t i = 0; i < (finding_is_oom(finding) ? 1 : finding->injection_count); i++) {
        struct chapter chapter = story_injection(results, finding, i);
        g_array_append_val(story, chapter);
    }
    add_stack(story, "Used afterwards here", lost.used, true);
    add_stack(story, heading_of_failure(FINDING_USE), finding->touched, true);
    for (uint32_t i = 0; i < finding->leak_count; i++) {
        g_autofree char *heading = wording_leak(&finding->leaks[i]);
        add_stack(story, heading, finding->leaks[i].stack, true);
    }
    bool is_reports = finding->report && finding->kind == FINDING_EXIT;
    if (!finding->leak_count && (finding->kind != FINDING_USE || !lost.used.depth))
        add_stack(story, heading_of_failure(is_reports ? FINDING_SANITIZER : finding->kind),
                  finding->stack, true);
    /* A mark function or a variable's name tells more than where its struct was allocated. */
    if (!lost.marker)
        add_stack(story, "Still pointed to from memory that was allocated here", lost.holder_stack,
                  true);
    return story;
}

const char *story_advice(const struct result_finding *finding)
{
    return finding->lost ? finding->lost->advice : finding->advice;
}

bool story_lacks_object(const struct result_finding *finding)
{
    return !finding->lost && finding->injection_count > 0 && !finding_is_oom(finding);
}

/* A runtime's headers are inlined into an extension, so a function's own line is preferred. */
const struct result_frame *story_line_of(const struct results *results, struct result_stack stack)
{
    const struct result_frame *script = NULL;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        if (!frame->file || !frame->line || !results_frame_is_users(frame) ||
            results_frame_is_boilerplate(frame) ||
            (frame->inlined && g_str_has_suffix(frame->file, ".h")))
            continue;
        if (frame->kind == RESULT_FRAME_NATIVE)
            return frame;
        script = script ? script : frame;
    }
    return script;
}

const struct result_frame *story_main_line(const struct results *results,
                                           const struct result_finding *finding)
{
    const struct result_frame *frame =
        finding->lost ? story_line_of(results, finding->lost->stack) : NULL;
    frame = frame ? frame : story_line_of(results, finding->stack);
    const struct result_site *site =
        finding->injection_count ? results_find_site(results, finding->injections[0].site) : NULL;
    return frame || !site ? frame : story_line_of(results, site->stack);
}

const char *story_relative_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    return strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}
