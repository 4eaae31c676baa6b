/* --shard, --seen and --suppressions: which sites a run of gc or oom leaves out. */
#include "site_filter.h"

#include "cli/base/message.h"
#include "seen_list.h"
#include "suppressions.h"

#include <string.h>

void site_filter_add_flags(struct site_filter *filter, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &filter->shard_text,
         "Stress only the Kth of N shares of the sites, from 1/N to N/N", "K/N"},
        {"seen", 0, 0, G_OPTION_ARG_FILENAME, &filter->seen_path,
         "Skip the sites that FILE lists as passed, and add those that pass now", "FILE"},
        {"suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &filter->suppression_paths,
         "Leave out stacks that match a function:GLOB or module:GLOB line of FILE", "FILE"},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

static bool parse_shard(struct site_filter *filter)
{
    g_auto(GStrv) parts = g_strsplit(filter->shard_text ? filter->shard_text : "1/1", "/", -1);
    guint64 number, count;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, UINT32_MAX, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &number, NULL)) {
        message("--shard takes K/N with K from 1 to N, such as 2/4, and not '%s'",
                filter->shard_text);
        return false;
    }
    filter->shard = number - 1;
    filter->shard_count = count;
    return true;
}

bool site_filter_open(struct site_filter *filter, const char *mode)
{
    if (!parse_shard(filter))
        return false;
    if (filter->suppression_paths) {
        filter->suppressions = suppressions_load(filter->suppression_paths);
        if (!filter->suppressions)
            return false;
    }
    if (!filter->seen_path)
        return true;
    if (!*filter->seen_path || strcmp(filter->seen_path, "-") == 0) {
        message("--seen needs the name of a file");
        return false;
    }
    filter->seen = seen_list_load(filter->seen_path, mode);
    /* Saving nothing new shows, before a long run, that the list can be saved. */
    struct results *nothing = results_new(mode, NULL);
    bool is_usable = filter->seen && site_filter_record(filter, nothing);
    results_free(nothing);
    return is_usable;
}

void site_filter_close(struct site_filter *filter)
{
    seen_list_free(filter->seen);
    suppressions_free(filter->suppressions);
    g_free(filter->shard_text);
    g_free(filter->seen_path);
    g_strfreev(filter->suppression_paths);
    *filter = (struct site_filter){0};
}

bool site_filter_suppresses(struct site_filter *filter, const struct results *results,
                            struct result_stack crash)
{
    return filter->suppressions && suppressions_match(filter->suppressions, results, crash);
}

bool site_filter_admits(struct site_filter *filter, const struct results *results,
                        struct result_site *site)
{
    if (site->id % filter->shard_count != filter->shard)
        site->omission = OMITTED_OTHER_SHARD;
    else if (site_filter_suppresses(filter, results, site->stack))
        site->omission = OMITTED_SUPPRESSED;
    else if (filter->seen && seen_list_has(filter->seen, site->id))
        site->omission = OMITTED_SEEN;
    filter->counts[site->omission]++;
    return site->omission == OMITTED_NOT;
}

void site_filter_explain(const struct site_filter *filter)
{
    static const char *const reasons[OMISSION_COUNT] = {
        [OMITTED_OTHER_SHARD] = "in other shards",
        [OMITTED_SUPPRESSED] = "suppressed",
        [OMITTED_SEEN] = "passed in earlier runs",
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t why = OMITTED_OTHER_SHARD; why <= OMITTED_SEEN; why++)
        if (filter->counts[why] > 0)
            g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", filter->counts[why],
                                   reasons[why]);
    if (text->len > 0)
        message("sites left out: %s", text->str);
}

bool site_filter_left_nothing(const struct site_filter *filter)
{
    const unsigned *counts = filter->counts;
    return counts[OMITTED_NOT] == 0 && counts[OMITTED_OTHER_SHARD] + counts[OMITTED_SEEN] > 0;
}

bool site_filter_record(const struct site_filter *filter, const struct results *results)
{
    return !filter->seen || seen_list_update(filter->seen_path, results);
}
