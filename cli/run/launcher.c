/* Watches over the runs that are under way. */
#include "launcher.h"

#include "agent/shared/options.h"
#include "deadlock.h"
#include "guard.h"
#include "progress.h"
#include "run_session.h"
#include "run_spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const double TICK_SECONDS = 0.05;
/* What the command leaves running gets this long to finish its output. */
static const double LINGER_SECONDS = 0.25;

static const int stopping_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static GPtrArray *runs;
static sigset_t usual_mask;
static volatile sig_atomic_t interruption, last_signal, came_from_terminal;

static void note_signal(int signal, siginfo_t *details, void *context)
{
    (void)context;
    if (signal == SIGCHLD)
        return;
    last_signal = signal;
    came_from_terminal = details->si_code == SI_KERNEL;
}

/* The handler runs only inside ppoll. */
static void catch_signal(int signal)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal);
    sigprocmask(SIG_BLOCK, &one, NULL);
    sigaction(signal, &(struct sigaction){.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO},
              NULL);
}

/* A table or a pipe must not get the number of a standard stream that is closed. */
static void reserve_standard_streams(void)
{
    int file;
    do
        file = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (file >= 0 && file <= STDERR_FILENO);
    if (file >= 0)
        close(file);
}

void launcher_start(const char *path, char **command)
{
    reserve_standard_streams();
    guard_start();
    runs = g_ptr_array_new();
    sigprocmask(SIG_SETMASK, NULL, &usual_mask);
    run_spawn_start(path, command, &usual_mask);
    for (size_t i = 0; i < G_N_ELEMENTS(stopping_signals); i++) {
        struct sigaction action;
        if (sigaction(stopping_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            catch_signal(stopping_signals[i]);
    }
    catch_signal(SIGCHLD);
    sigdelset(&usual_mask, SIGCHLD);

    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    sigprocmask(SIG_BLOCK, &broken_pipe, NULL);
    sigaddset(&usual_mask, SIGPIPE);
}

bool launcher_launch(const struct run_request *request)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){.request = *request,
                        .tag = request->tag,
                        .input.pipe = -1,
                        .output.pipes = {-1, -1},
                        .table_file = -1};
    guard_expect_run();
    bool has_started = run_spawn(run);
    guard_note_start(has_started ? run->pid : 0);
    if (!has_started) {
        run_free(run);
        return false;
    }
    run->started = g_get_monotonic_time();
    g_ptr_array_add(runs, run);
    return true;
}

static double seconds_since(int64_t time)
{
    return (double)(g_get_monotonic_time() - time) / G_USEC_PER_SEC;
}

static bool is_inherited(const struct run *run)
{
    return run->request.streams == STREAMS_INHERITED;
}

static void note_ending(struct run *run, enum run_ending ending, int status)
{
    run->has_ended = true;
    run->ending = ending;
    run->status = status;
    run->seconds = seconds_since(run->started);
    run->seconds_still = 0;
    run_input_close(&run->input);
}

/* The process stays a zombie until `finish`, so that its session's id cannot be reused. */
static void check_exit(struct run *run)
{
    siginfo_t child = {0};
    if (!run->has_ended &&
        waitid(P_PID, (id_t)run->pid, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid)
        note_ending(run, child.si_code == CLD_EXITED ? RUN_EXITED : RUN_KILLED, child.si_status);
}

static void cut_short(struct run *run, enum run_ending ending)
{
    note_ending(run, ending, 0);
    run_session_kill(run);
}

static bool is_hung(const struct run *run)
{
    const struct run_request *request = &run->request;
    if (request->timeout_growth > 0 && !run->injections_seen)
        return false;
    double grown = request->timeout_growth * (seconds_since(run->started) - run->seconds_still);
    if (request->timeout > 0 && run->seconds_still > request->timeout + grown)
        return true;
    return request->deadlock_timeout > 0 && run->seconds_still > request->deadlock_timeout &&
           run->table->process_count == 1 && process_is_deadlocked(run->pid);
}

static void check_hang(struct run *run, double seconds)
{
    uint32_t injections = run->table->injection_count;
    uint32_t progress =
        run->request.timeout_growth > 0 ? run->table->used + run->table->process_count : 0;
    bool is_still = injections == run->injections_seen && progress == run->progress_seen;
    run->seconds_still = is_still ? run->seconds_still + seconds : 0;
    run->progress_seen = progress;
    run->injections_seen = injections;
    if (run->has_ended || !is_hung(run))
        return;
    if (run->request.dumps_hang)
        run->dump = run_session_dump(run);
    run->seconds_waited = run->seconds_still;
    cut_short(run, RUN_HUNG);
}

/* Most runs' output is not shown, so the agent's own dump would be seen only in a file. */
static void show_dump(const struct run *run)
{
    if (option_text(OPTION_DUMP_FILE)) {
        kill(-run->pid, SIGQUIT);
        return;
    }
    g_autofree char *dump = run_session_dump(run);
    progress_clear();
    if (dump)
        fprintf(stderr, "\n%s", dump);
}

static void act_on_signal(struct run *run, int signal)
{
    if (is_inherited(run)) {
        if (!came_from_terminal) /* which has sent it to the run as well */
            kill(run->pid, signal);
    } else if (signal == SIGQUIT) {
        show_dump(run);
    } else {
        interruption = signal;
    }
}

static void pump_once(void)
{
    enum {
        INPUT = RUN_STREAMS,
        WAITS_PER_RUN
    };
    struct pollfd *waits = g_newa(struct pollfd, runs->len * WAITS_PER_RUN);
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        struct pollfd *own = &waits[i * WAITS_PER_RUN];
        for (int stream = 0; stream < RUN_STREAMS; stream++)
            own[stream] = (struct pollfd){.fd = run->output.pipes[stream], .events = POLLIN};
        own[INPUT] = run_input_wait(&run->input);
    }
    struct timespec tick = {.tv_nsec = (long)(TICK_SECONDS * 1e9)};
    if (ppoll(waits, runs->len * WAITS_PER_RUN, &tick, &usual_mask) <= 0)
        return;
    for (guint i = 0; i < runs->len; i++) {
        struct run *run = runs->pdata[i];
        const struct pollfd *own = &waits[i * WAITS_PER_RUN];
        for (int stream = 0; stream < RUN_STREAMS; stream++)
            if (own[stream].revents)
                run_output_pump(&run->output, stream);
        if (own[INPUT].revents)
            run_input_pump(&run->input);
    }
    /* A ppoll that finds a descriptor ready lets no signal in. */
    ppoll(NULL, 0, &(struct timespec){0}, &usual_mask);
}

static void tend_runs(void)
{
    int64_t before = g_get_monotonic_time();
    pump_once();
    /* Time for which this process was stopped, or held up by its reader, is not the run's. */
    double seconds = MIN(seconds_since(before), 2 * TICK_SECONDS);
    int signal = last_signal;
    last_signal = 0;
    uint32_t injections = 0;
    for (guint i = 0; i < runs->len; i++) {
        struct run *run = runs->pdata[i];
        if (signal)
            act_on_signal(run, signal);
        if (interruption && run->ending != RUN_INTERRUPTED)
            cut_short(run, RUN_INTERRUPTED);
        if (run->request.tick)
            run->request.tick(run);
        check_exit(run);
        check_hang(run, seconds);
        injections += run->request.orders.injections == INJECT_IN_SCOPE ? run->injections_seen : 0;
    }
    progress_tick(injections);
}

static struct run *finish(struct run *run)
{
    if (!is_inherited(run))
        run_session_kill(run);
    guard_note_end(run->pid);
    waitpid(run->pid, NULL, 0);
    run_output_close(&run->output);
    return run;
}

struct run *launcher_wait(void)
{
    while (runs->len) {
        for (guint i = 0; i < runs->len; i++) {
            struct run *run = runs->pdata[i];
            if (run->has_ended &&
                (!run_output_is_open(&run->output) || run->seconds_still > LINGER_SECONDS))
                return finish(g_ptr_array_steal_index(runs, i));
        }
        tend_runs();
    }
    return NULL;
}

struct run *launcher_run(const struct run_request *request)
{
    struct run *run = launcher_launch(request) ? launcher_wait() : NULL;
    progress_clear();
    return run;
}

void launcher_stop(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stopping_signals); i++) {
        /* Ignoring a signal discards one that is pending. */
        if (signal(stopping_signals[i], SIG_IGN) != SIG_IGN)
            signal(stopping_signals[i], SIG_DFL);
    }
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
}

int launcher_interruption(void)
{
    return interruption;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    run_input_close(&run->input);
    run_output_free(&run->output);
    if (run->table)
        site_table_close(run->table);
    if (run->table_file >= 0)
        close(run->table_file);
    g_free(run->dump);
    g_free(run);
}
