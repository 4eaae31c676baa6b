/* Turns places into sites, and back. */
#include "places.h"

#include "cli/results/site_id.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"

#include <string.h>

bool place_is_meant(const char *item)
{
    g_autofree char *first = g_strndup(item, strcspn(item, ":"));
    bool is_hexadecimal = first[strspn(first, "0123456789abcdefABCDEF")] == '\0';
    uint64_t id;
    return *first && !site_id_parse(first, &id) &&
           !(is_hexadecimal && (g_ascii_isdigit(*first) || strlen(first) > SITE_ID_DIGITS / 2));
}

/* A file may be given by the end of its path, and a C++ function without its parameters. */
static bool is_at(const struct result_frame *frame, const char *place)
{
    size_t length = strlen(place);
    if (frame->function && strncmp(frame->function, place, length) == 0 &&
        strchr("(", frame->function[length]))
        return true;
    if (!frame->file || !strchr(place, ':'))
        return false;
    g_autofree char *own = g_strdup_printf("/%s:%u", frame->file, frame->line);
    return g_str_has_suffix(own, place) && strlen(own) > length &&
           own[strlen(own) - length - 1] == '/';
}

/* Stacks share nearly all their frames, so each is judged once. */
static bool is_at_any(const struct results *results, uint32_t index, const GPtrArray *places,
                      GHashTable *verdicts)
{
    gpointer verdict = NULL;
    if (g_hash_table_lookup_extended(verdicts, GUINT_TO_POINTER(index), NULL, &verdict))
        return verdict;
    bool is_there = false;
    for (guint i = 0; !is_there && i < places->len; i++)
        is_there = is_at(results_frame(results, index), places->pdata[i]);
    g_hash_table_insert(verdicts, GUINT_TO_POINTER(index), GINT_TO_POINTER(is_there));
    return is_there;
}

void places_choose_sites(const struct stress *stress, const GPtrArray *places, GArray *injections)
{
    struct site_table *table = stress->usual->table;
    g_autoptr(GPtrArray) sites = table_sites(table);
    g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        struct result_stack stack =
            table_names_stack(stress->names, table, site->left_out ? 0 : site->stack);
        uint32_t at = 0;
        while (at < stack.depth && !is_at_any(stress->results, stack.frames[at], places, verdicts))
            at++;
        if (at < stack.depth)
            g_array_append_vals(injections, &(struct listed_injection){.site = site->key}, 1);
    }
}

/* A comma would end the item. */
static char *place_of(const struct results *results, struct result_stack stack)
{
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        if (!results_frame_is_users(frame) || frame->inlined)
            continue;
        g_autofree char *place = NULL;
        if (frame->kind == RESULT_FRAME_NATIVE && frame->function)
            place = g_strndup(frame->function, strcspn(frame->function, "("));
        else if (frame->kind != RESULT_FRAME_NATIVE && frame->line)
            place = g_strdup_printf("%s:%u", basename(frame->file), frame->line);
        if (place && !strchr(place, ',') && place_is_meant(place))
            return g_steal_pointer(&place);
    }
    return NULL;
}

GPtrArray *places_of(const struct stress *stress, const GArray *injections)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < injections->len; i++) {
        const struct result_site *site =
            results_find_site(stress->results, injection_list_at(injections, i)->site);
        g_autofree char *place = site ? place_of(stress->results, site->stack) : NULL;
        if (!place)
            return NULL;
        if (!g_ptr_array_find_with_equal_func(places, place, g_str_equal, NULL))
            g_ptr_array_add(places, g_steal_pointer(&place));
    }
    return g_steal_pointer(&places);
}
