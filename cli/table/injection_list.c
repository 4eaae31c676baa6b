/* Reads and writes lists of injections. */
#include "injection_list.h"

#include "agent/shared/options.h"
#include "agent/shared/site_table.h"
#include "cli/base/message.h"
#include "cli/results/results.h"
#include "cli/results/site_id.h"

#include <inttypes.h>

/* In the order of enum collection's bits. */
static const char *const kinds[] = {"minor", "major", "compacting"};

GArray *injection_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct listed_injection));
}

static bool parse_kinds(const char *text, uint32_t *collections)
{
    g_auto(GStrv) names = g_strsplit(text, "+", -1);
    for (char **name = names; *name; name++) {
        size_t kind = 0;
        while (kind < G_N_ELEMENTS(kinds) && strcmp(*name, kinds[kind]) != 0)
            kind++;
        if (kind == G_N_ELEMENTS(kinds))
            return false;
        *collections |= 1U << kind;
    }
    return *collections != 0;
}

/* Returns what is wrong, or null. */
static const char *parse_item(const char *text, struct listed_injection *item)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 3);
    if (!parts[0] || !site_id_parse(parts[0], &item->site))
        return "a site id has 16 hexadecimal digits";
    if (!parts[1])
        return NULL;
    if (!option_parse_number(parts[1], &item->hit) || item->hit & (item->hit - 1) ||
        item->hit >> MAX_ROUNDS)
        return "the hit must be 1, 2, 4, 8, ...";
    if (parts[2] && !parse_kinds(parts[2], &item->collections))
        return "the kinds of collection are minor, major and compacting";
    return NULL;
}

bool injection_list_parse(GArray *list, const char *text)
{
    g_auto(GStrv) items = g_strsplit(*text ? text : ",", ",", -1);
    for (char **item = items; *item; item++) {
        struct listed_injection injection = {0};
        const char *fault = parse_item(g_strstrip(*item), &injection);
        if (fault) {
            message("cannot read '%s' in --only: %s", *item, fault);
            return false;
        }
        g_array_append_val(list, injection);
    }
    return true;
}

static void append_kinds(GString *text, uint32_t collections, const char *first,
                         const char *further)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        if (collections & 1U << kind) {
            g_string_append_printf(text, "%s%s", first, kinds[kind]);
            first = further;
        }
    }
}

char *injection_list_text(const GArray *list)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++) {
        const struct listed_injection *injection = injection_list_at(list, i);
        g_string_append_printf(text, "%s%016" PRIx64, i ? "," : "", injection->site);
        if (injection->hit) {
            g_string_append_printf(text, ":%u", injection->hit);
            append_kinds(text, injection->collections, ":", "+");
        }
    }
    return g_string_free(text, FALSE);
}

const char *injection_action(const struct listed_injection *injection)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_kinds(text, injection->collections, "", " and ");
    return text->len ? g_intern_string(text->str) : INJECTION_FAIL;
}
