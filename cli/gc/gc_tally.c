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
        struct result_site *named =
            table_names_add_site(stress->names, table, site, stress->output != NULL);
        if (site->over_budget || site->thinned)
            named->omission = site->over_budget ? OMITTED_PAST_BUDGET : OMITTED_THINNED;
        allocations += site->hits;
    }
    return allocations;
}

/* The usual run goes first: it has every site's whole count. */
static void add_usual_sites(struct gc_tally *tally)
{
    if (!tally->has_usual_sites)
        tally->stress->results->allocations = add_sites(tally, tally->stress->usual->table);
    tally->has_usual_sites = true;
}

void gc_tally_add(struct gc_tally *tally, struct run *run)
{
    struct results *results = tally->stress->results;
    add_usual_sites(tally);
    if (run != tally->stress->usual)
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
        struct result_site *site =
            results_find_site(tally->stress->results, injection_list_at(injections, i)->site);
        if (site && site->outcome < outcome &&
            !(outcome == SITE_PASSED && site->omission == OMITTED_PAST_BUDGET))
            site->outcome = outcome;
    }
}

static void add_reason(GString *reasons, guint count, const char *reason)
{
    g_autofree char *number = wording_count(count, "site");
    if (count)
        g_string_append_printf(reasons, "%s%s %s", reasons->len ? ", " : "", number, reason);
}

/* `unstressed` counts the sites without any injection, by their omission. */
static void explain_left_out(const guint unstressed[OMISSION_COUNT])
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    add_reason(reasons, unstressed[OMITTED_OUT_OF_SCOPE],
               option_text(OPTION_MODULE) ? "outside --module" : "outside extensions (see --all)");
    add_reason(reasons, unstressed[OMITTED_PAST_BUDGET], "past the budget");
    add_reason(reasons,
               unstressed[OMITTED_NOT] + unstressed[OMITTED_OTHER_SHARD] +
                   unstressed[OMITTED_SUPPRESSED] + unstressed[OMITTED_SEEN],
               "not reached, skipped or unable to collect");
    if (reasons->len)
        message("left out: %s", reasons->str);
}

static void explain_thinned(guint wholly, guint partly)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    add_reason(counts, wholly, "got no collection");
    add_reason(counts, partly, "got fewer than usual");
    if (counts->len)
        message("thinned, as their paths through C were stressed already or are in callbacks: %s "
                "(see --thorough)",
                counts->str);
}

void gc_tally_finish(struct gc_tally *tally)
{
    const struct results *results = tally->stress->results;
    add_usual_sites(tally);
    guint unstressed[OMISSION_COUNT] = {0}, stressed[OMISSION_COUNT] = {0};
    for (guint i = 0; i < results->sites->len; i++) {
        const struct result_site *site = results_site(results, i);
        (site->injections ? stressed : unstressed)[site->omission]++;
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
    if (tally->inconclusive && !results->verdict.reason)
        tally->stress->results->verdict.reason = VERDICT_UNSTEADY;
    if (unstressed[OMITTED_PAST_BUDGET] && !results->verdict.reason)
        tally->stress->results->verdict.reason = VERDICT_PAST_BUDGET;
    if (!tally->stress->only) {
        explain_left_out(unstressed);
        explain_thinned(unstressed[OMITTED_THINNED], stressed[OMITTED_THINNED]);
    }
}
