/* The names and sentences that all reports share. */
#include "wording.h"

#include "cli/results/safe_text.h"
#include "cli/results/shell_line.h"
#include "runtime/adapters/runtime_facts.h"

#include <inttypes.h>
#include <string.h>

static char *safe_line(GString *text)
{
    g_autofree char *bytes = g_string_free(text, false);
    return safe_text(bytes, TEXT_LINE);
}

static void append_number(GString *text, uint64_t number)
{
    if (number < 1000) {
        g_string_append_printf(text, "%" PRIu64, number);
        return;
    }
    append_number(text, number / 1000);
    g_string_append_printf(text, ",%03" PRIu64, number % 1000);
}

static void append_count(GString *text, const char *before, uint64_t count, const char *noun)
{
    append_number(g_string_append(text, before), count);
    g_string_append_printf(text, " %s%s", noun, count == 1 ? "" : "s");
}

char *wording_number(uint64_t number)
{
    GString *text = g_string_new(NULL);
    append_number(text, number);
    return safe_line(text);
}

char *wording_count(uint64_t count, const char *noun)
{
    GString *text = g_string_new(NULL);
    append_count(text, "", count, noun);
    return safe_line(text);
}

/* `sign` precedes each number. */
static void append_holding(GString *text, const char *sign, struct result_holding held,
                           bool is_peak_first)
{
    if (is_peak_first) {
        append_count(text, sign, held.peak_bytes, "byte");
        g_string_append(text, " at the peak, ");
    }
    append_count(text, sign, held.live_bytes, "byte");
    append_count(g_string_append(text, " live in "), sign, held.live_blocks, "block");
    if (!is_peak_first) {
        g_string_append_printf(text, ", %s", sign);
        append_number(text, held.peak_bytes);
        g_string_append(text, " at the peak");
    }
}

char *wording_holding(struct result_holding held)
{
    GString *text = g_string_new(NULL);
    append_holding(text, "", held, false);
    return g_string_free(text, !held.is_known);
}

char *wording_site_counts(const struct results *results, const struct result_site *site,
                          enum site_weight weight)
{
    const char *sign = results->is_growth ? "+" : "";
    GString *text = g_string_new(NULL);
    if (weight_needs_frees(weight)) {
        append_holding(text, sign, site->held, weight == WEIGHT_PEAK);
        g_string_append(text, "; ");
    }
    append_count(text, sign, site->hits, "allocation");
    append_count(g_string_append(text, ", "), sign, site->bytes, "byte");
    if (!weight_needs_frees(weight) && site->held.is_known)
        append_holding(g_string_append(text, "; "), sign, site->held, false);
    return safe_line(text);
}

char *wording_change(enum site_weight weight, struct weight_change before,
                     struct weight_change after)
{
    static const char *const subjects[] = {
        [WEIGHT_COUNT] = "Allocations",
        [WEIGHT_BYTES] = "Allocated bytes",
        [WEIGHT_LIVE] = "Live bytes",
        [WEIGHT_PEAK] = "Bytes at the peak",
    };
    GString *text = g_string_new(subjects[weight]);
    append_number(g_string_append(text, " went from "), before.total);
    append_number(g_string_append(text, " to "), after.total);
    append_number(g_string_append(text, ": "), after.excess);
    append_count(text, " more at ", after.stacks, "stack");
    append_number(g_string_append(text, ", "), before.excess);
    append_count(text, " fewer at ", before.stacks, "stack");
    return safe_line(text);
}

char *wording_frame(const struct result_frame *frame)
{
    GString *text = g_string_new(frame->function);
    if (text->len == 0 && frame->module)
        g_string_printf(text, "%s+0x%" PRIx64, basename(frame->module), frame->offset);
    else if (text->len == 0)
        g_string_append(text, frame->kind == RESULT_FRAME_JIT ? "(generated code)" : "(unknown)");
    return safe_line(text);
}

static void append_location(GString *text, const char *preposition, const struct results *results,
                            struct result_stack stack)
{
    if (stack.depth == 0)
        return;
    g_autofree char *name = wording_frame(results_telling_frame(results, stack));
    g_string_append_printf(text, " %s %s", preposition, name);
}

static char *describe_breach(GString *text, const struct result_finding *finding)
{
    const struct rule_facts *rule = runtime_facts_rule(finding->rule);
    g_string_printf(text, "%s %s (rule %s)", finding->function ? finding->function : "a function",
                    rule ? rule->deed : "does harm", finding->rule ? finding->rule : "unknown");
    return safe_line(text);
}

/* "AddressSanitizer: double-free", from a summary that goes on with a place. */
static void append_sanitizers_error(GString *text, const char *report)
{
    g_autoptr(GRegex) summary = g_regex_new("^SUMMARY: (\\w+Sanitizer:(?: [A-Za-z_-]+(?= |$))+)",
                                            G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *error = g_regex_match(summary, report ? report : "", 0, &match)
                                 ? g_match_info_fetch(match, 1)
                                 : NULL;
    g_string_append(text, error ? error : "a sanitizer's report");
}

char *wording_finding(const struct results *results, const struct result_finding *finding)
{
    GString *text = g_string_new(finding_kind_name(finding));
    if (finding->kind == FINDING_RULE)
        return describe_breach(text, finding);
    if (finding->kind == FINDING_USE)
        g_string_assign(text, "use of freed memory");
    else if (finding->kind == FINDING_LEAK)
        append_count(text, " of ", finding->leaked_bytes, "byte");
    else if (finding->kind == FINDING_SANITIZER)
        append_sanitizers_error(g_string_truncate(text, 0), finding->report);
    else if (finding->output_changed)
        g_string_assign(text, "changed output");
    else if (finding->kind == FINDING_EXIT)
        g_string_append_printf(text, " with status %d", finding->status);
    else if (finding->signal && sigabbrev_np(finding->signal))
        g_string_append_printf(text, " (SIG%s)", sigabbrev_np(finding->signal));
    else if (finding->signal)
        g_string_append_printf(text, " (signal %d)", finding->signal);
    append_location(text, "in", results,
                    finding->kind == FINDING_LEAK ? results_leak_owner(results, finding)
                                                  : finding->stack);

    const struct result_site *site =
        finding->injection_count ? results_find_site(results, finding->injections[0].site) : NULL;
    if (site)
        append_location(text,
                        finding_is_oom(finding) ? "after a failed allocation in"
                                                : "after a collection in",
                        results, site->stack);
    return safe_line(text);
}

char *wording_object(const char *type)
{
    if (!type || !*type)
        return g_strdup("an object");
    GString *text = g_string_new(strchr("AEIOaeio", *type) ? "an " : "a ");
    return safe_line(g_string_append(text, type));
}

char *wording_event(const struct results *results, const struct result_finding *finding)
{
    const struct result_lost *lost = finding->lost;
    if (!lost)
        return wording_finding(results, finding);
    g_autofree char *object = wording_object(lost->type);
    GString *text = g_string_new(object);
    if (g_strcmp0(lost->fate, "visited") == 0) {
        g_string_append(text, " misled the collector");
    } else if (lost->used.depth) {
        g_string_append_printf(text, " was %s", lost->fate ? lost->fate : "lost");
        append_location(text, "while", results, lost->used);
        g_string_append(text, " still used it");
    } else {
        g_string_append_printf(text, " was %s while it was still in use",
                               lost->fate ? lost->fate : "lost");
    }
    return safe_line(text);
}

static void append_test(GString *text, struct result_test test)
{
    g_string_append(text, test.name);
    if (test.file)
        g_string_append_printf(text, " (%s:%u)", basename(test.file), test.line);
}

char *wording_headline(const struct results *results, const struct result_finding *finding)
{
    g_autofree char *event = wording_event(results, finding);
    GString *text = g_string_new(event);
    if (finding->test.name)
        append_test(g_string_append(text, ", in "), finding->test);
    return safe_line(text);
}

char *wording_verdict(const struct results *results)
{
    if (!results->verdict.reason)
        return g_strdup("Verdict not recorded");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Verdict: %s (exit %d)", results->verdict.reason, results->verdict.exit);
    return safe_line(text);
}

char *wording_sensitive(struct result_test test)
{
    GString *text = g_string_new("sensitive: ");
    append_test(text, test);
    return safe_line(g_string_append(text, " reads the collector's counters, and fails after an "
                                           "extra collection; such collections are left out"));
}

char *wording_extension(const struct result_extension *extension)
{
    const guint most_names = 8;
    g_autoptr(GPtrArray) stressed = results_entries(extension, ENTRY_STRESSED);
    g_autoptr(GPtrArray) unreached = results_entries(extension, ENTRY_UNREACHED);
    if (unreached->len == 0)
        return NULL;
    GString *text = g_string_new(basename(extension->module));
    append_count(text, ": ", stressed->len, "entry point");
    for (guint i = 0; i < MIN(unreached->len, most_names); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : " stressed; no test reached ",
                               (const char *)unreached->pdata[i]);
    if (unreached->len > most_names)
        g_string_append_printf(text, " and %u more", unreached->len - most_names);
    return safe_line(text);
}

GPtrArray *wording_notes(const struct results *results)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < results->sensitive->len; i++)
        g_ptr_array_add(
            notes, wording_sensitive(g_array_index(results->sensitive, struct result_test, i)));
    for (guint i = 0; i < results->extensions->len; i++) {
        char *note = wording_extension(results->extensions->pdata[i]);
        if (note)
            g_ptr_array_add(notes, note);
    }
    for (guint i = 0; i < results->unseen->len; i++)
        g_ptr_array_add(notes, safe_text(results->unseen->pdata[i], TEXT_LINE));
    return notes;
}

static char *name_injection(GString *text, const struct result_injection *injection)
{
    g_string_append_printf(text, "site %016" PRIx64, injection->site);
    if (injection->hit)
        g_string_append_printf(text, ", hit %" PRIu64, injection->hit);
    return safe_line(g_string_append_c(text, ')'));
}

char *wording_fatal_injection(const struct result_lost *lost,
                              const struct result_injection *injection)
{
    GString *text = g_string_new(lost->fate && *lost->fate ? lost->fate : "lost");
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append(text, " by a collection here (");
    if (injection->action)
        g_string_append_printf(text, "%s; ", injection->action);
    return name_injection(text, injection);
}

char *wording_injection(const struct result_injection *injection)
{
    GString *text = g_string_new(NULL);
    if (!injection->action)
        g_string_append(text, "A collection ran at this allocation");
    else if (strcmp(injection->action, INJECTION_FAIL) == 0)
        g_string_append(text, "This allocation failed");
    else
        g_string_append_printf(text, "A %s collection ran at this allocation", injection->action);
    return name_injection(g_string_append(text, " ("), injection);
}

char *wording_leak(const struct result_leak *leak)
{
    GString *text = g_string_new(NULL);
    append_count(text, "Then the program lost ", leak->bytes, "byte");
    append_count(text, " in ", leak->blocks, "block");
    return safe_line(g_string_append(text, ", allocated here"));
}

char *wording_quotation(const char *bytes)
{
    g_autoptr(GRegex) decoration =
        g_regex_new("\\e\\[[0-9;]*[mK]|\\r(?=\\n)", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(decoration, bytes, -1, 0, "", 0, NULL);
    return safe_text(g_strchomp(plain), TEXT_LINES);
}

char *wording_alternatives(const struct result_finding *finding)
{
    if (!finding_is_oom(finding) || finding->injection_count < 2)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The same %s also follows the failure of",
                    finding->kind == FINDING_LEAK        ? "leak"
                    : finding->kind == FINDING_SANITIZER ? "report"
                    : finding->output_changed            ? "fault"
                                                         : "crash");
    append_count(text, " ", finding->injection_count - 1, "other allocation");
    return safe_line(text);
}

static void append_words(GString *text, const char *before, char *const *words)
{
    g_autofree char *line = words && *words ? shell_line(words) : NULL;
    if (line)
        g_string_append_printf(text, "%s%s", before, line);
}

char *wording_one_run(const struct result_run *run)
{
    GString *text = g_string_new("stackshake ");
    g_string_append(text, strcmp(run->mode, "mixed") == 0 ? "(several subcommands)" : run->mode);
    append_words(text, " ", run->flags);
    append_words(text, " -- ", run->command);
    return safe_line(text);
}

char *wording_run(const struct results *results)
{
    const GArray *runs = results->runs;
    g_autofree char *first = wording_one_run(
        runs->len ? (struct result_run *)runs->data : &(struct result_run){.mode = results->mode});
    GString *text = g_string_new(first);
    if (runs->len > 1)
        append_count(text, ", and ", runs->len - 1, "other run");
    return safe_line(text);
}

char *wording_totals(const struct results *results)
{
    GString *text = g_string_new(NULL);
    const char *sign = results->is_growth ? "+" : "";
    append_count(text, sign, results->allocations, "allocation");
    append_count(text, " at ", results->sites->len, "site");
    if (results->held.is_known)
        append_holding(g_string_append(text, "; "), sign, results->held, false);
    if (strcmp(results->mode, "sites") == 0)
        return safe_line(text);

    guint stressed = 0;
    for (guint i = 0; i < results->sites->len; i++)
        stressed += results_site(results, i)->injections > 0;
    append_number(g_string_append(text, "; "), stressed);
    append_number(g_string_append(text, " stressed, "), results->sites->len - stressed);
    append_count(text, " left out; ", results->findings->len, "finding");
    return safe_line(text);
}

char *wording_outcomes(const struct results *results)
{
    static const char *const phrases[] = {
        [SITE_PASSED] = "passed",         [SITE_ERROR_EXIT] = "exited with an error",
        [SITE_ABORTED] = "aborted",       [SITE_UNSTEADY] = "inconclusive",
        [SITE_SUPPRESSED] = "suppressed", [SITE_FAILED] = "failed",
    };
    guint counts[G_N_ELEMENTS(phrases)] = {0}, changed = 0;
    for (guint i = 0; i < results->sites->len; i++) {
        const struct result_site *site = results_site(results, i);
        /* The run that stressed it may have been stopped, or broken by another site. */
        bool lacks_outcome = site->injections > 0 && site->outcome == SITE_UNTESTED;
        counts[lacks_outcome ? SITE_UNSTEADY : site->outcome]++;
        changed += site->outcome == SITE_PASSED && site->output_changed;
    }

    GString *text = g_string_new(NULL);
    for (size_t outcome = SITE_PASSED; outcome < G_N_ELEMENTS(phrases); outcome++) {
        if (counts[outcome] == 0)
            continue;
        append_number(g_string_append(text, text->len ? ", " : ""), counts[outcome]);
        g_string_append_printf(text, " %s", phrases[outcome]);
        if (outcome == SITE_PASSED && changed) {
            append_number(g_string_append(text, " ("), changed);
            g_string_append(text, " with changed output)");
        }
    }
    return g_string_free(text, text->len == 0);
}
