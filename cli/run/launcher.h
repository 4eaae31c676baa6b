/* Runs the user's command under the agent, any number of times and several at once. Each run has a
 * site table of its own. There is one launcher per process, as it handles signals. */
#pragma once

#include "agent/shared/site_table.h"
#include "run_input.h"
#include "run_output.h"

#include <sys/types.h>

enum run_streams {
    STREAMS_QUIET,
    STREAMS_SHOWN,
    /* The run gets this process's own streams and terminal, and decides itself what Ctrl-C does. */
    STREAMS_INHERITED,
};

struct run;

struct run_request {
    struct run_orders orders;
    const GArray *chosen;   /* of struct listed_injection, for INJECT_CHOSEN */
    const GArray *excluded; /* of site ids, for INJECT_IN_SCOPE; may be null */
    const GArray *kept;     /* of the ids of the sites with ROLE_KEPT; may be null */
    uint64_t watched;       /* the id of the site with ROLE_WATCHED unless it is kept; or 0 */
    const char *test;       /* the only one to run, as in one_test.h; or null */
    enum run_streams streams;
    /* A run that goes this long without a new injection is ended as hung. 0 is no limit. */
    double timeout;
    /* For a command whose usual time is unknown: the limit holds only from the first injection on,
     * new sites and processes put it off too, and it grows by this factor times the run's age then.
     */
    double timeout_growth;
    double deadlock_timeout; /* a shorter one, for a run whose only process is deadlocked */
    bool dumps_hang;
    void (*tick)(struct run *run); /* is called some 20 times a second, unless it is null */
    void *tag;                     /* the caller's own */
};

enum run_ending {
    RUN_EXITED,
    RUN_KILLED,
    RUN_HUNG,
    RUN_INTERRUPTED,
};

struct run {
    enum run_ending ending;
    int status; /* the exit status, or the signal that killed it */
    double seconds;
    double seconds_waited; /* of a hang: since its last sign of life */
    struct site_table *table;
    struct run_output output; /* unless inherited */
    char *dump;               /* of a hang, or null */
    void *tag;

    /* The remaining fields are private to the launcher. */
    struct run_request request;
    struct run_input input;
    int table_file;
    pid_t pid;
    bool has_ended;
    int64_t started;
    uint32_t injections_seen, progress_seen;
    double seconds_still; /* since the last injection, or since it ended */
};

/* `path` is the program, and `command` its arguments; both must last. The environment is taken as
 * it is now. */
void launcher_start(const char *path, char **command);

/* Says why and returns false if the run cannot start. */
bool launcher_launch(const struct run_request *request);

/* Waits for the next run to end, together with what it left running. Returns null if none is under
 * way. */
struct run *launcher_wait(void);

/* Launches and waits, while no other run is under way. */
struct run *launcher_run(const struct run_request *request);

/* After the last run: signals have their usual effect again. */
void launcher_stop(void);

/* The signal, such as Ctrl-C's, that has asked this process to stop, or 0. From then on every run
 * ends at once as RUN_INTERRUPTED. */
int launcher_interruption(void);

static inline bool run_has_passed(const struct run *run)
{
    return run->ending == RUN_EXITED && run->status == 0;
}

void run_free(struct run *run);

typedef struct run Run; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
