/* Tells extensions from other modules. */
#include "scope.h"

#include "runtime/adapters/adapters.h"
#include "runtime/adapters/objects.h"

#include <string.h>

/* Whether all of `text` matches the glob, which has * and ? and ends at a newline or zero. Not
 * fnmatch, which allocates and needs more stack than a hook has. */
static bool matches(const char *glob, const char *text)
{
    const char *after_star = NULL, *star_text = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            star_text = text;
        } else if (*glob != '\n' && (*glob == *text || *glob == '?')) {
            glob++;
            text++;
        } else if (after_star) {
            glob = after_star;
            text = ++star_text;
        } else {
            return false;
        }
    }
    glob += strspn(glob, "*");
    return *glob == '\0' || *glob == '\n';
}

/* A glob may match the whole path, or its end after any slash. */
static bool matches_path(const char *glob, const char *path)
{
    for (const char *rest = path; rest; rest = strchr(rest + 1, '/'))
        if (matches(glob, rest) || (*rest == '/' && matches(glob, rest + 1)))
            return true;
    return false;
}

static bool decide(const struct module *module)
{
    for (const char *glob = agent.module_globs; glob; glob = strchr(glob, '\n')) {
        glob += *glob == '\n';
        if (*module->path && matches_path(glob, module->path))
            return true;
    }
    if (agent.module_globs)
        return false;
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++)
        if ((*adapter)->is_extension && (*adapter)->is_extension(module))
            return true;
    return false;
}

bool scope_is_users(const struct module *extension)
{
    if (agent.module_globs || agent.stresses_all)
        return true;
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++)
        if ((*adapter)->is_bundled && (*adapter)->is_bundled(extension))
            return false;
    return true;
}

static void announce(const struct module *extension)
{
    if (scope_is_users(extension))
        extension_noticed(extension->start, false);
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++)
        if ((*adapter)->saw_extension)
            (*adapter)->saw_extension(extension);
}

static bool is_extension(const struct module *module)
{
    enum {
        UNKNOWN,
        NO,
        YES
    };
    static _Atomic uint8_t answers[MODULE_LIMIT];
    _Atomic uint8_t *answer = &answers[module->index];
    if (*answer == UNKNOWN && atomic_exchange(answer, decide(module) ? YES : NO) == UNKNOWN &&
        *answer == YES)
        announce(module);
    return *answer == YES;
}

static const struct shake_frame *find_linked_in(struct native_stack stack)
{
    const struct shake_frame *frame = NULL;
    for (const struct adapter *const *adapter = adapters_attached(); *adapter && !frame; adapter++)
        frame = (*adapter)->find_extension ? (*adapter)->find_extension(stack) : NULL;
    return frame;
}

const struct shake_frame *scope_extension_frame(struct native_stack stack)
{
    const struct shake_frame *linked_in = agent.module_globs ? NULL : find_linked_in(stack);
    if (linked_in)
        return linked_in;
    const struct module *previous = NULL;
    for (size_t i = 0; i < stack.depth; i++) {
        const struct module *module = module_of_frame(&stack.frames[i]);
        if (module && module != previous && is_extension(module))
            return &stack.frames[i];
        previous = module;
    }
    return NULL;
}

bool scope_is_chosen(const struct module *module)
{
    return module && is_extension(module) && scope_is_users(module);
}
