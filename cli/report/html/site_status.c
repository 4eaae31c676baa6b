/* Names what became of a site under stress, or why it got none. */
#include "site_status.h"

enum {
    FAILED,
    INCONCLUSIVE,
    FAILURE_SUPPRESSED,
    OUTPUT_CHANGED,
    ABORTED,
    ERROR_EXIT,
    PASSED,
    PASSED_IN_PART,
    UNJUDGED,
    PAST_BUDGET,
    THINNED,
    SEEN,
    SUPPRESSED,
    OTHER_SHARD,
    OUT_OF_SCOPE,
    LEFT_OUT,
};

const struct site_status site_statuses[] = {
    [FAILED] = {"failed", "Part of a finding", true},
    [INCONCLUSIVE] = {"inconclusive", "Failed, but not on replay, or also without stress", true},
    [FAILURE_SUPPRESSED] = {"failure suppressed", "Failed in a way that a suppression matches",
                            true},
    [OUTPUT_CHANGED] = {"changed output",
                        "Exited 0, but printed something else: see --compare-output", true},
    [ABORTED] = {"aborted", "The program called abort, which is no finding", true},
    [ERROR_EXIT] = {"error exit", "The program exited with an error, as it should", true},
    [PASSED] = {"passed", "The command ended as it does without stress", true},
    [PASSED_IN_PART] = {"passed in part",
                        "Passed, but thinning or the budget left out some hits that were due",
                        true},
    [UNJUDGED] = {"not judged",
                  "Stressed only in runs that were stopped, or broken by another site", true},
    [PAST_BUDGET] = {"out of budget", "The time of --budget ran out first", false},
    [THINNED] = {"thinned", "Passed over, to bound the cost of collections", false},
    [SEEN] = {"passed before", "Listed in the file of --seen", false},
    [SUPPRESSED] = {"suppressed", "Its stack matches a suppression", false},
    [OTHER_SHARD] = {"another shard", "Another run of --shard takes it", false},
    [OUT_OF_SCOPE] = {"out of scope", "Outside the code under test: see --all and --module", false},
    [LEFT_OUT] = {"left out",
                  "No cause was saved: say, it was not reached again, or could not collect", false},
    {NULL, NULL, false},
};

unsigned site_status_of(const struct result_site *site)
{
    static const unsigned by_outcome[SITE_FAILED + 1] = {
        [SITE_UNTESTED] = UNJUDGED,     [SITE_PASSED] = PASSED,
        [SITE_ERROR_EXIT] = ERROR_EXIT, [SITE_ABORTED] = ABORTED,
        [SITE_UNSTEADY] = INCONCLUSIVE, [SITE_SUPPRESSED] = FAILURE_SUPPRESSED,
        [SITE_FAILED] = FAILED,
    };
    static const unsigned by_omission[OMISSION_COUNT] = {
        [OMITTED_NOT] = LEFT_OUT,
        [OMITTED_OUT_OF_SCOPE] = OUT_OF_SCOPE,
        [OMITTED_OTHER_SHARD] = OTHER_SHARD,
        [OMITTED_SUPPRESSED] = SUPPRESSED,
        [OMITTED_SEEN] = SEEN,
        [OMITTED_THINNED] = THINNED,
        [OMITTED_PAST_BUDGET] = PAST_BUDGET,
    };
    if (site->injections == 0 && site->outcome == SITE_UNTESTED)
        return by_omission[site->omission];
    if (site->outcome == SITE_PASSED && site->output_changed)
        return OUTPUT_CHANGED;
    bool lacks_hits = site->omission == OMITTED_THINNED || site->omission == OMITTED_PAST_BUDGET;
    return site->outcome == SITE_PASSED && lacks_hits ? PASSED_IN_PART : by_outcome[site->outcome];
}
