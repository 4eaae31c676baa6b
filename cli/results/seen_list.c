/* The sites that earlier runs have passed. */
#include "seen_list.h"

#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "site_id.h"
#include "text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#define MAGIC "stackshake-seen"
enum {
    SEEN_FORMAT = 1
};

static const char *const modes[] = {"gc", "oom"};

struct seen_list {
    GHashTable *sites[G_N_ELEMENTS(modes)]; /* sets of ids, as pointers */
    GHashTable *current;                    /* one of them */
};

static GHashTable *sites_of(const struct seen_list *list, const char *mode)
{
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        if (strcmp(mode, modes[i]) == 0)
            return list->sites[i];
    return NULL;
}

/* These return what is wrong with the line, or null. */

static const char *read_heading(const char *line)
{
    char format[8], scheme[8];
    if (sscanf(line, MAGIC " format %7[0-9]", format) != 1)
        return "this is not a seen list, which starts with \"" MAGIC " format\"";
    if (g_ascii_strtoull(format, NULL, 10) > SEEN_FORMAT)
        return "this list has a format from a newer stackshake";
    if (sscanf(line, MAGIC " format %*s id-scheme %7[0-9]", scheme) != 1)
        return "the heading is truncated";
    if (g_ascii_strtoull(scheme, NULL, 10) != RESULTS_ID_SCHEME)
        return "its site ids follow another scheme than this stackshake's; start a new list";
    return NULL;
}

static const char *read_entry(struct seen_list *list, char *line)
{
    /* Lists that were joined with cat repeat the heading. */
    if (g_str_has_prefix(line, MAGIC))
        return read_heading(line);
    char *gap = strpbrk(line, " \t");
    uint64_t id;
    if (gap) {
        *gap = '\0';
        GHashTable *sites = sites_of(list, line);
        if (sites && site_id_parse(g_strchug(gap + 1), &id)) {
            g_hash_table_add(sites, GSIZE_TO_POINTER(id));
            return NULL;
        }
    }
    return "the line is truncated or damaged: expected gc or oom, then 16 hexadecimal digits";
}

static bool read_file(struct seen_list *list, const char *path)
{
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    g_auto(GStrv) lines = text_file_lines(path);
    bool first = true;
    for (size_t i = 0; lines && lines[i]; i++) {
        if (lines[i][0] == '\0' || lines[i][0] == '#')
            continue;
        const char *problem = first ? read_heading(lines[i]) : read_entry(list, lines[i]);
        first = false;
        if (problem) {
            message("%s:%zu: %s", path, i + 1, problem);
            return false;
        }
    }
    return lines;
}

struct seen_list *seen_list_load(const char *path, const char *mode)
{
    struct seen_list *list = g_new(struct seen_list, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        list->sites[i] = g_hash_table_new(NULL, NULL);
    list->current = sites_of(list, mode);
    if (read_file(list, path))
        return list;
    seen_list_free(list);
    return NULL;
}

void seen_list_free(struct seen_list *list)
{
    for (size_t i = 0; list && i < G_N_ELEMENTS(modes); i++)
        g_hash_table_unref(list->sites[i]);
    g_free(list);
}

bool seen_list_has(const struct seen_list *list, uint64_t site)
{
    return g_hash_table_contains(list->current, GSIZE_TO_POINTER(site));
}

static gint compare_ids(gconstpointer a, gconstpointer b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* Sorted, so that a list under version control changes little. */
static void write_list(FILE *stream, const void *context)
{
    const struct seen_list *list = context;
    fprintf(stream, MAGIC " format %d id-scheme %d\n", SEEN_FORMAT, RESULTS_ID_SCHEME);
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(list->sites[i]), compare_ids);
        for (const GList *id = ids; id; id = id->next)
            fprintf(stream, "%s %016" PRIxPTR "\n", modes[i], (uintptr_t)id->data);
    }
}

static void take_outcomes(struct seen_list *list, const struct results *results)
{
    for (guint i = 0; i < results->sites->len; i++) {
        const struct result_site *site = results_site(results, i);
        if (site->outcome >= SITE_UNSTEADY)
            g_hash_table_remove(list->current, GSIZE_TO_POINTER(site->id));
        else if (site->outcome != SITE_UNTESTED && site->omission != OMITTED_THINNED)
            g_hash_table_add(list->current, GSIZE_TO_POINTER(site->id));
    }
}

bool seen_list_update(const char *path, const struct results *results)
{
    /* The folder is locked because the file is replaced. Where that fails, as on NFS, a race can
     * only lose entries, and those sites are stressed again. */
    g_autofree char *folder = g_path_get_dirname(path);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);

    struct seen_list *list = seen_list_load(path, results->mode);
    if (list)
        take_outcomes(list, results);
    bool saved = list && output_file_write(path, write_list, list);
    seen_list_free(list);
    if (lock >= 0)
        close(lock);
    return saved;
}
