/* The names and sentences that all reports share. Each is safe to print, and is freed
 * with g_free. */
#pragma once

#include "cli/results/site_weight.h"

/* The function, else "module+0xoffset". */
char *wording_frame(const struct result_frame *frame);

/* "crash (SIGSEGV) in parse_header" */
char *wording_finding(const struct results *results, const struct result_finding *finding);

/* "a String was freed while fields still used it"; as wording_finding without a lost object. */
char *wording_event(const struct results *results, const struct result_finding *finding);

/* That, and the test in which it happened. */
char *wording_headline(const struct results *results, const struct result_finding *finding);

/* "Verdict: no findings (exit 0)" */
char *wording_verdict(const struct results *results);

/* Says that the test watches the collector. */
char *wording_sensitive(struct result_test test);

/* "ext.so: 2 entry points stressed; no test reached label", or null if there is nothing to say. */
char *wording_extension(const struct result_extension *extension);

/* Those two for all tests and extensions, and then what was not seen. */
GPtrArray *wording_notes(const struct results *results);

/* "an Array" */
char *wording_object(const char *type);

/* "Freed by a collection here (minor; site 9f2c41d07b6e13aa, hit 1)" */
char *wording_fatal_injection(const struct result_lost *lost,
                              const struct result_injection *injection);

/* "This allocation failed (site 9f2c41d07b6e13aa, hit 1)" */
char *wording_injection(const struct result_injection *injection);

/* "Then the program lost 48 bytes in 1 block, allocated here" */
char *wording_leak(const struct result_leak *leak);

/* The headings of a finding's dump, report and output. */
#define WORDING_REPORT "The sanitizer's report"
#define WORDING_DUMP "Then the program hung, with these threads"
#define WORDING_OUTPUT "The command's last lines"

/* The command's output or a dump without its colours, as lines that are safe to print. */
char *wording_quotation(const char *bytes);

/* The heading of an oom finding's second and later allocations, or null if it has none. */
char *wording_alternatives(const struct result_finding *finding);

/* "stackshake oom --all -- perl -e 'print 1'" */
char *wording_one_run(const struct result_run *run);

/* That for the first run, and how many others were merged with it. */
char *wording_run(const struct results *results);

/* "1,204 allocations at 310 sites; 290 stressed, 20 left out; 2 findings" */
char *wording_totals(const struct results *results);

/* "12 passed, 270 exited with an error, 8 failed", or null if no site has an outcome. */
char *wording_outcomes(const struct results *results);

/* "1,204" */
char *wording_number(uint64_t number);

/* "1,204 allocations" */
char *wording_count(uint64_t count, const char *noun);

/* "800 bytes live in 20 blocks, 1,600 at the peak", or null if that is not known. */
char *wording_holding(struct result_holding held);

/* All that is known of a site's counts, with that of `weight` first. */
char *wording_site_counts(const struct results *results, const struct result_site *site,
                          enum site_weight weight);

/* One side of a comparison. */
struct weight_change {
    uint64_t total;
    uint64_t excess, stacks; /* where it weighs more than the other side */
};

/* "Live bytes went from 800 to 2,000: 1,300 more at 2 stacks, 100 fewer at 1 stack" */
char *wording_change(enum site_weight weight, struct weight_change before,
                     struct weight_change after);
