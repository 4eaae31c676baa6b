/* Globs for the functions and modules that a user wants left alone. */
#include "suppressions.h"

#include "cli/base/message.h"
#include "safe_text.h"
#include "text_file.h"

#include <fnmatch.h>
#include <string.h>

struct rule {
    GPtrArray *globs;
    GHashTable *verdicts; /* by name: a million stacks hold only thousands of names */
};

struct suppressions {
    struct rule functions;
    struct rule modules;
};

/* "Parser#feed" is a Ruby method, so a comment's '#' starts the line or follows a blank. */
static void remove_comment(char *line)
{
    for (char *mark = line; (mark = strchr(mark, '#')); mark++)
        if (mark == line || g_ascii_isspace(mark[-1])) {
            *mark = '\0';
            return;
        }
}

static bool read_line(struct suppressions *suppressions, char *line)
{
    remove_comment(line);
    if (!*line)
        return true;
    char *colon = strchr(line, ':');
    if (!colon || safe_text_span(line, TEXT_LINES) < strlen(line))
        return false;
    *colon = '\0';
    const char *kind = g_strchomp(line), *glob = g_strstrip(colon + 1);
    struct rule *rule = g_ascii_strcasecmp(kind, "function") == 0 ? &suppressions->functions
                        : g_ascii_strcasecmp(kind, "module") == 0 ? &suppressions->modules
                                                                  : NULL;
    if (rule && *glob)
        g_ptr_array_add(rule->globs, g_strdup(glob));
    return rule && *glob;
}

static bool read_file(struct suppressions *suppressions, const char *path)
{
    g_auto(GStrv) lines = text_file_lines(path);
    for (size_t i = 0; lines && lines[i]; i++)
        if (!read_line(suppressions, lines[i])) {
            message("%s:%zu: expected function:GLOB or module:GLOB, in UTF-8", path, i + 1);
            return false;
        }
    return lines;
}

static struct rule rule_new(void)
{
    return (struct rule){g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void rule_free(struct rule rule)
{
    g_ptr_array_unref(rule.globs);
    g_hash_table_unref(rule.verdicts);
}

struct suppressions *suppressions_load(char *const *paths)
{
    struct suppressions *suppressions = g_new(struct suppressions, 1);
    *suppressions = (struct suppressions){rule_new(), rule_new()};
    for (; *paths; paths++)
        if (!read_file(suppressions, *paths)) {
            suppressions_free(suppressions);
            return NULL;
        }
    return suppressions;
}

void suppressions_free(struct suppressions *suppressions)
{
    if (!suppressions)
        return;
    rule_free(suppressions->functions);
    rule_free(suppressions->modules);
    g_free(suppressions);
}

/* A name pasted from a report matches itself, even "operator[]" or "Array#[]=". */
static bool glob_matches(const char *glob, const char *name)
{
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static char *without_parameters(const char *function)
{
    const char *open = strrchr(function, '(');
    return open ? g_strndup(function, (size_t)(open - function)) : g_strdup(function);
}

static bool rule_matches(struct rule *rule, const char *name, char *(*shorten)(const char *))
{
    gpointer verdict;
    if (!name || rule->globs->len == 0)
        return false;
    if (g_hash_table_lookup_extended(rule->verdicts, name, NULL, &verdict))
        return verdict;

    g_autofree char *short_name = shorten(name);
    bool matches = false;
    for (guint i = 0; i < rule->globs->len && !matches; i++) {
        const char *glob = g_ptr_array_index(rule->globs, i);
        matches = glob_matches(glob, name) || glob_matches(glob, short_name);
    }
    g_hash_table_insert(rule->verdicts, g_strdup(name), GINT_TO_POINTER(matches));
    return matches;
}

bool suppressions_match(struct suppressions *suppressions, const struct results *results,
                        struct result_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        /* Managed code has no module but its source file. */
        const char *module = frame->kind == RESULT_FRAME_MANAGED ? frame->file : frame->module;
        if (rule_matches(&suppressions->functions, frame->function, without_parameters) ||
            rule_matches(&suppressions->modules, module, g_path_get_basename))
            return true;
    }
    return false;
}
