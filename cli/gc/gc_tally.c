/* Adds up which sites `gc` has stressed. */
#include "gc_tally.h"

#include "agent/shared/options.h"
#include "cli/base/message.h"
#include "cli/report/wording.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"
#include "coverage.h"

/* A stack is named only if the results are saved. A finding names its own. */
static uint64_t add_sites(struct gc_tally *tally, struct site_table *table)
{
    const struct stress *stress = tally->stress;
    g_autoptr(GPtrArray) sites = table_sites(table);
    uint64_t allocations = 0;
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        guint known = stress->results->sites->len;
        table_names_add_site(stress->names, table, site, stress->output != NULL);
        tally->out_of_scope += site->left_out && stress->results->sites->len > known;
        if (site->over_budget)
            g_hash_table_add(tally->over_budget, GSIZE_TO_POINTER(site->key));
        if (site->thinned)
            g_hash_table_add(tally->thinned, GSIZE_TO_POINTER(site->key));
        allocations += site->hits;
    }
    return allocations;
}

/* The usual run goes first: it has every site's whole count. */
static void add_usual_sites(struct gc_tally *tally)
{
    if (tally->over_budget)
        return;
    tally->over_budget = g_hash_table_new(NULL, NULL);
    tally->thinned = g_hash_table_new(NULL, NULL);
    tally->stress->results->allocations = add_sites(tally, tally->stress->usual->table);
}

void gc_tally_add(struct gc_tally *tally, struct run *run)
{
    struct results *results = tally->stress->results;
    add_usual_sites(tally);
    add_sites(tally, run->table);
    g_autoptr(GArray) injections = table_injections(run->table);
    for (guint i = 0; i < injections->len; i++) {
        struct result_site *site =
            results_find_site(results, injection_list_at(injections, i)->site);
        if (site) {
            results->injections++;
            site->injections++;
        }
    }
}

void gc_tally_mark(struct gc_tally *tally, const struct run *run, enum site_outcome outcome)
{
    g_autoptr(GArray) injections = table_injections(run->table);
    for (guint i = 0; i < injections->len; i++) {
        uint64_t id = injection_list_at(injections, i)->site;
        struct result_site *site = results_find_site(tally->stress->results, id);
        bool is_cut_short = g_hash_table_contains(tally->over_budget, GSIZE_TO_POINTER(id));
        if (site && site->outcome < outcome && !(outcome == SITE_PASSED && is_cut_short))
            site->outcome = outcome;
    }
}

static void add_reason(GString *reasons, guint count, const char *reason)
{
    g_autofree char *number = wording_count(count, "site");
    if (count)
        g_string_append_printf(reasons, "%s%s %s", reasons->len ? ", " : "", number, reason);
}

static void explain_left_out(const struct gc_tally *tally, guint left_out, guint over_budget,
                             guint thinned)
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    add_reason(reasons, tally->out_of_scope,
               option_text(OPTION_MODULE) ? "outside --module" : "outside extensions (see --all)");
    add_reason(reasons, thinned, "in code that extensions call back (see --all)");
    add_reason(reasons, over_budget, "past the budget");
    add_reason(reasons, left_out - tally->out_of_scope - over_budget - thinned,
               "not reached, skipped or unable to collect");
    message("left out: %s", reasons->str);
}

void gc_tally_finish(struct gc_tally *tally)
{
    const struct results *results = tally->stress->results;
    add_usual_sites(tally);
    guint stressed = 0, over_budget = 0, thinned = 0;
    for (guint i = 0; i < results->sites->len; i++) {
        const struct result_site *site = results_site(results, i);
        if (site->injections)
            stressed++;
        else if (g_hash_table_contains(tally->over_budget, GSIZE_TO_POINTER(site->id)))
            over_budget++;
        else if (g_hash_table_contains(tally->thinned, GSIZE_TO_POINTER(site->id)))
            thinned++;
    }
    g_autofree char *runtimes = table_runtimes(tally->stress->usual->table);
    g_autofree char *collections = wording_count(results->injections, "forced collection");
    g_autofree char *totals = wording_totals(results);
    g_autofree char *extensions = coverage_measure(tally->stress);
    message("%s%s%s%s%s; %s", runtimes ? runtimes : "", runtimes ? ": " : "",
            extensions ? extensions : "", extensions ? "; " : "", collections, totals);
    for (guint i = 0; i < results->extensions->len && !tally->stress->only; i++) {
        g_autofree char *note = wording_extension(results->extensions->pdata[i]);
        if (note)
            message("%s", note);
    }
    g_autofree char *failures = wording_count(tally->inconclusive, "failure");
    if (tally->inconclusive)
        message("inconclusive: %s under stress that did not repeat", failures);
    if (over_budget && !results->verdict.reason)
        tally->stress->results->verdict.reason = VERDICT_PAST_BUDGET;
    if (stressed < results->sites->len && !tally->stress->only)
        explain_left_out(tally, results->sites->len - stressed, over_budget, thinned);
    g_hash_table_unref(tally->over_budget);
    g_hash_table_unref(tally->thinned);
}
