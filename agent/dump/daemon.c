/* The thread that serves requests for a dump. */
#include "daemon.h"

#include "agent/dump/signals/own_process.h"
#include "agent/dump/signals/waiting.h"
#include "agent/dump/threads/self_read.h"
#include "bare_thread.h"
#include "standard_error.h"

#include <limits.h>
#include <linux/close_range.h>
#include <locale.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    /* More requests than this at one time are dropped, as the kernel drops a second signal. */
    QUEUE_CELLS = 16,
};

/* Longer than any dump that makes progress, even one whose reader is slow. */
#define DUMP_LIMIT (15 * SECOND)

/* A cell's `turn` counts up for ever. These are its values modulo CELL_STATES. */
enum cell_state {
    CELL_FREE,
    CELL_FILLING,
    CELL_READY,
    CELL_STATES = 4,
};

/* The gate is GATE_RUNNING while the thread has work, plus GATE_PAUSE for each pause. */
enum {
    GATE_RUNNING = 1,
    GATE_PAUSE = 2,
};

/* The child of a fork finds it zero: no requests and no thread. */
static struct daemon {
    _Atomic uint32_t gate;
    struct bare_thread thread;
    _Atomic pid_t last_tid;
    struct cell {
        _Atomic uint32_t turn;
        struct dump_request request;
    } cells[QUEUE_CELLS];
} * daemon_state;

static bool knows_threads;
static void (*serve_request)(const struct dump_request *request);

static bool has_requests(void)
{
    for (size_t i = 0; i < QUEUE_CELLS; i++)
        if (daemon_state->cells[i].turn % CELL_STATES == CELL_READY)
            return true;
    return false;
}

static void empty_queue(void (*serve)(const struct dump_request *request))
{
    for (struct cell *cell = daemon_state->cells; cell < daemon_state->cells + QUEUE_CELLS;
         cell++) {
        if (cell->turn % CELL_STATES != CELL_READY)
            continue;
        serve(&cell->request);
        cell->turn += CELL_STATES - CELL_READY;
        self_read_wake_parked();
    }
}

static bool enter_gate(void)
{
    uint32_t open = 0;
    return has_requests() &&
           atomic_compare_exchange_strong(&daemon_state->gate, &open, GATE_RUNNING);
}

static void leave_gate(void)
{
    daemon_state->gate -= GATE_RUNNING;
    futex_wake(&daemon_state->gate);
}

static void run_daemon(void)
{
    daemon_state->last_tid = (pid_t)daemon_state->thread.tid;
    system_call(SYS_prctl, PR_SET_NAME, "stackshake");
    uselocale(LC_GLOBAL_LOCALE); /* even strtol follows the pointers in TLS that this sets */

    /* With a table of its own, the dump takes no number that the program expects to get, and loses
     * no descriptor that the program closes. Before Linux 5.9 it shares the program's. gVisor
     * refuses a range that goes beyond INT_MAX. */
    if (system_call(SYS_close_range, STDERR_FILENO + 1, INT_MAX, CLOSE_RANGE_UNSHARE) == 0)
        system_call(SYS_close, STDIN_FILENO);
    do {
        empty_queue(serve_request);
        leave_gate();
    } while (enter_gate());
}

static void await_thread_end(nanoseconds deadline)
{
    _Atomic uint32_t *tid = &daemon_state->thread.tid;
    for (uint32_t seen; (seen = *tid) && clock_now() < deadline;)
        futex_wait(tid, seen, 10 * MILLISECOND);
}

static void refuse(const struct dump_request *request)
{
    if (!knows_threads)
        standard_error_complain("no dump, because this libc's threads have an unknown layout");
    else if (!request->token)
        standard_error_complain("no dump, because the process cannot start another thread");
}

/* The last thread may still be on the stack. Once it has left the gate it has a few steps to go. */
static void start_if_needed(void)
{
    while (enter_gate()) {
        await_thread_end(clock_now() + DUMP_LIMIT);
        if (knows_threads && !daemon_state->thread.tid &&
            bare_thread_start(&daemon_state->thread, run_daemon) == 0)
            return;
        empty_queue(refuse);
        leave_gate();
    }
}

void daemon_request(const struct dump_request *request, const ucontext_t *context)
{
    if (!own_process_is_caller())
        return;
    for (struct cell *cell = daemon_state->cells; cell < daemon_state->cells + QUEUE_CELLS;
         cell++) {
        uint32_t turn = cell->turn;
        if (turn % CELL_STATES != CELL_FREE ||
            !atomic_compare_exchange_strong(&cell->turn, &turn, turn + CELL_FILLING))
            continue;
        cell->request = *request;
        cell->turn = turn + CELL_READY;
        start_if_needed();
        if (context)
            self_read_park(context, &cell->turn, turn + CELL_READY, clock_now() + DUMP_LIMIT);
        return;
    }
}

void daemon_pause(void)
{
    if (!own_process_is_caller())
        return;
    daemon_state->gate += GATE_PAUSE;
    if (!(daemon_state->gate & GATE_RUNNING) && !daemon_state->last_tid)
        return;

    nanoseconds deadline = clock_now() + DUMP_LIMIT;
    for (uint32_t gate; (gate = daemon_state->gate) & GATE_RUNNING && clock_now() < deadline;)
        futex_wait(&daemon_state->gate, gate, 10 * MILLISECOND);
    bool was_ending = daemon_state->thread.tid != 0;
    await_thread_end(deadline);

    /* The kernel counts a thread for a moment longer. Later, its id may be another's. */
    nanoseconds moment = clock_now() + (was_ending ? SECOND : 10 * MILLISECOND);
    while (system_call(SYS_tgkill, system_call(SYS_getpid), daemon_state->last_tid, 0) == 0 &&
           clock_now() < moment)
        sleep_for(MILLISECOND / 10);
    daemon_state->last_tid = 0;
}

void daemon_resume(void)
{
    if (!own_process_is_caller())
        return;
    daemon_state->gate -= GATE_PAUSE;
    start_if_needed();
}

bool daemon_prepare(void (*serve)(const struct dump_request *request))
{
    serve_request = serve;
    knows_threads = bare_thread_prepare();
    daemon_state = own_process_start(sizeof *daemon_state);
    return daemon_state != NULL;
}

/* A dump that has begun is finished, although the program is. */
__attribute__((destructor)) static void finish_dump(void)
{
    if (daemon_state && daemon_state->gate & GATE_RUNNING) {
        daemon_pause();
        daemon_resume();
    }
}
