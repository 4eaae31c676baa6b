/* Tells correct handling of a failed allocation from a bug. */
#include "oom_ending.h"

#include "cli/stress/failure.h"
#include "cli/stress/sanitizer_report.h"

#include <signal.h>
#include <string.h>

/* glibc also aborts when it finds memory damaged, as after a double free on an error path. The
 * phrases are long enough not to match a program's own "malloc(): out of memory". */
static bool reports_corruption(const struct run *run)
{
    static const char *const phrases[] = {
        "free(): invalid ",        "free(): double free ",    "double free or corruption ",
        "(): corrupted ",          "(): unaligned ",          "malloc(): invalid ",
        "realloc(): invalid ",     "munmap_chunk(): invalid", "corrupted size vs. prev_size",
        "corrupted double-linked", " detected ***",
    };
    const GString *tail = run->output.tail;
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (memmem(tail->str, tail->len, phrases[i], strlen(phrases[i])))
            return true;
    return false;
}

bool oom_ending_has_other_output(const struct stress *stress, const struct run *run)
{
    return run_has_passed(run) && !run_output_same_stdout(&run->output, &stress->usual->output);
}

enum site_outcome oom_ending_judge(const struct stress *stress, const struct run *run)
{
    if (run->ending == RUN_INTERRUPTED)
        return SITE_UNTESTED;
    if (run->ending == RUN_HUNG || sanitizer_report_of_error(stress, run).text)
        return SITE_FAILED;
    switch (failure_signal(stress, run)) {
    case 0:
        if (run->status != 0)
            return SITE_ERROR_EXIT;
        return stress->compares_output && oom_ending_has_other_output(stress, run) ? SITE_FAILED
                                                                                   : SITE_PASSED;
    case SIGABRT:
        return reports_corruption(run) ? SITE_FAILED : SITE_ABORTED;
    case SIGTRAP: /* how GLib's g_error aborts */
        return SITE_ABORTED;
    case SIGTERM: /* how the rest of a pipeline or a job ends when one process gives up */
    case SIGPIPE:
    case SIGHUP:
    case SIGINT:
        return SITE_ERROR_EXIT;
    default:
        return SITE_FAILED;
    }
}
