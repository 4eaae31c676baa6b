/* Reads every thread of the process into a snapshot.
 *
 * A blocked thread is read from here and never wakes. One that is running, or whose stack needs
 * more than the kernel shows, is asked to read itself. Answers are collected as they come, so one
 * that does not come delays no other. */
#include "survey.h"

#include "agent/dump/signals/signal_mask.h"
#include "agent/dump/stacks/deadlocks.h"
#include "agent/dump/stacks/naming.h"
#include "agent/shared/snapshot_print.h"
#include "agent/sites/agent.h"
#include "runtime/adapters/adapters.h"
#include "self_read.h"
#include "unwind/space/task_files.h"

#include <string.h>

/* A thread that does not answer is given up when it has slept or run for this long, */
#define PATIENCE (100 * MILLISECOND)
/* and after this long even if it is only waiting for a processor. */
#define ANSWER_LIMIT (3 * SECOND)

struct question {
    struct snapshot_thread *thread; /* null if the slot is not in use */
    nanoseconds time, cpu_time;
};

struct survey {
    struct snapshot *snapshot;
    struct naming naming;
    int tasks;
    size_t open_questions;
    struct question questions[SELF_READ_SLOTS];
};

static void drop(struct snapshot_thread *thread)
{
    thread->tid = 0;
}

static const char *reason_for_silence(const struct survey *survey, pid_t tid, char state)
{
    if (task_read_number(survey->tasks, tid, "\nSigBlk:", 16) & signal_bit(SELF_READ_SIGNAL))
        return "it has blocked even libc's own signals";
    if (state == 'D')
        return "it is in an uninterruptible wait";
    if (state == 'T' || state == 't')
        return "it is stopped";
    return "it did not answer in time";
}

/* Returns whether the question is closed. */
static bool give_up_if_due(struct survey *survey, size_t slot, nanoseconds now)
{
    const struct question *question = &survey->questions[slot];
    struct snapshot_thread *thread = question->thread;
    nanoseconds cpu_time = thread_cpu_time(thread->tid), waited = now - question->time;
    if (cpu_time < 0 && self_read_withdraw(slot)) {
        drop(thread);
        return true;
    }
    if (waited < PATIENCE)
        return false;

    struct thread_view status = {.state = 'R'};
    task_read_status(survey->tasks, thread->tid, &status);
    bool had_its_chance = status.state != 'R' || cpu_time - question->cpu_time > PATIENCE;
    bool is_late = waited > ANSWER_LIMIT;
    if (!((had_its_chance || is_late) && self_read_withdraw(slot)) && !is_late)
        return false;
    naming_set_obstacle(&survey->naming, thread,
                        reason_for_silence(survey, thread->tid, status.state));
    return true;
}

static bool take_answer(struct survey *survey, size_t slot)
{
    struct snapshot_thread *thread = survey->questions[slot].thread;
    const struct reading *reading = self_read_take_answer(slot);
    if (!reading)
        return false;
    /* The kernel's letter may show only that a signal of the dump had woken it. */
    if (thread->state != 'D')
        thread->state = reading->thread.is_blocked ? 'S' : 'R';
    naming_fill(&survey->naming, reading, thread);
    return true;
}

/* Closes the questions that have an answer, and with `impatient` those that will get none. */
static void collect(struct survey *survey, bool impatient)
{
    nanoseconds now = impatient ? clock_now() : 0;
    for (size_t slot = 0; survey->open_questions && slot < SELF_READ_SLOTS; slot++) {
        if (survey->questions[slot].thread &&
            (take_answer(survey, slot) || (impatient && give_up_if_due(survey, slot, now)))) {
            survey->questions[slot].thread = NULL;
            survey->open_questions--;
        }
    }
}

/* Returns once fewer than `limit` questions are open. */
static void await_answers(struct survey *survey, size_t limit)
{
    for (;;) {
        uint32_t answers = self_read_answer_count();
        collect(survey, false);
        if (survey->open_questions < limit)
            return;
        self_read_await_answer(answers, 2 * MILLISECOND);
        if (answers == self_read_answer_count())
            collect(survey, true);
    }
}

/* Returns SELF_READ_SLOTS if all are held by threads that never finished an answer. */
static size_t find_free_slot(struct survey *survey)
{
    collect(survey, false);
    for (;;) {
        for (size_t slot = 0; slot < SELF_READ_SLOTS; slot++)
            if (self_read_slot_is_free(slot))
                return slot;
        if (!survey->open_questions)
            return SELF_READ_SLOTS;
        await_answers(survey, survey->open_questions);
    }
}

/* Why a signal would do harm to a thread that waits in `call`, or null. */
static const char *harm_of_signal(pid_t tid, const struct blocked_call *call)
{
    signal_mask awaited;
    if (call->number == SYS_rt_sigtimedwait &&
        memory_copy(&awaited, call->arguments[0], sizeof awaited) &&
        awaited & signal_bit(SELF_READ_SIGNAL))
        return "it waits even for libc's own signals";
    if (!agent_holds(call->pc) && !self_read_has_room(tid, call->sp))
        return "its stack has no room for a signal";
    return NULL;
}

static void ask(struct survey *survey, struct snapshot_thread *thread,
                const struct blocked_call *call)
{
    const char *harm = call ? harm_of_signal(thread->tid, call) : NULL;
    if (!self_read_is_possible())
        harm = "this libc keeps no signal for itself";
    if (harm) {
        naming_set_obstacle(&survey->naming, thread, harm);
        return;
    }
    size_t slot = find_free_slot(survey);
    bool is_pending = task_read_number(survey->tasks, thread->tid, "\nSigPnd:", 16) &
                      signal_bit(SELF_READ_SIGNAL);
    /* The thread's call will be made again from this, and a loop may have moved on to its next. */
    struct blocked_call latest;
    if (call && task_read_call(survey->tasks, thread->tid, &latest))
        call = &latest;
    struct question question = {thread, clock_now(), thread_cpu_time(thread->tid)};
    if (slot < SELF_READ_SLOTS && self_read_ask(slot, thread->tid, call, is_pending)) {
        survey->questions[slot] = question;
        survey->open_questions++;
    } else if (thread_cpu_time(thread->tid) < 0) {
        drop(thread);
    } else {
        naming_set_obstacle(&survey->naming, thread, "the process is out of memory or signals");
    }
}

static void read_thread(struct survey *survey, struct snapshot_thread *thread,
                        struct reading *reading)
{
    nanoseconds cpu_time = thread_cpu_time(thread->tid);
    struct thread_view status = {.state = '?'};
    if (!task_read_status(survey->tasks, thread->tid, &status) &&
        thread_cpu_time(thread->tid) < 0) {
        drop(thread);
        return;
    }
    thread->name = snapshot_intern_text(survey->snapshot, status.name);
    thread->state = (unsigned char)status.state;

    struct blocked_call call;
    if (status.state == 'Z' || status.state == 'X') {
        /* Only the main thread stays so for more than a moment. */
        naming_set_obstacle(&survey->naming, thread, "it has ended");
        if (thread->tid != survey->snapshot->header.pid)
            drop(thread);
    } else if (!reading || !task_read_call(survey->tasks, thread->tid, &call)) {
        ask(survey, thread, NULL);
    } else if (!call.pc) {
        naming_set_obstacle(&survey->naming, thread, "it runs only in the kernel");
    } else {
        /* In the agent, it may be waiting for this very dump. */
        bool whole = reading_take_blocked(reading, thread->tid, &call) && !agent_holds(call.pc);
        bool held_still = thread_cpu_time(thread->tid) == cpu_time;
        if (held_still)
            naming_fill(&survey->naming, reading, thread);
        if (!held_still || !whole)
            ask(survey, thread, &call);
    }
}

static void add_thread(void *snapshot, pid_t tid)
{
    struct snapshot_thread thread = {.tid = tid, .handle = tid};
    buffer_add(&((struct snapshot *)snapshot)->threads, &thread, sizeof thread);
}

static void list_threads(struct survey *survey, const struct dump_request *request)
{
    struct snapshot *snapshot = survey->snapshot;
    if (survey->tasks < 0) {
        add_thread(snapshot, snapshot->header.pid);
        if (request->tid != snapshot->header.pid)
            add_thread(snapshot, request->tid);
        return;
    }
    tasks_list(survey->tasks, add_thread, snapshot);
}

static void remove_dropped(struct snapshot *snapshot)
{
    struct snapshot_thread *threads = snapshot_threads(snapshot);
    size_t kept = 0;
    for (size_t i = 0; i < snapshot_thread_count(snapshot); i++)
        if (threads[i].tid)
            threads[kept++] = threads[i];
    buffer_cut(&snapshot->threads, kept * sizeof *threads);
}

static void add_caveat(const struct adapter *adapter, const char *lead, const char *caveat,
                       void *remark)
{
    struct buffer *text = remark;
    const char *parts[] = {text->size ? " " : "", adapter->name, ": ", lead, caveat, "."};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        buffer_add_text(text, parts[i]);
}

static void fill_header(struct survey *survey, const struct dump_request *request)
{
    struct snapshot *snapshot = survey->snapshot;
    snapshot->header.pid = (pid_t)system_call(SYS_getpid);
    snapshot->header.time = (uint64_t)(clock_read(CLOCK_REALTIME) / SECOND);

    /* The process's own file is empty once its main thread has ended. */
    char command_line[COMMAND_LINE_BYTES];
    task_read_command_line("/proc/thread-self/cmdline", command_line);
    snapshot->header.command_line = snapshot_intern_text(snapshot, command_line);
    struct buffer text = {0};
    if (request->fatal_signal)
        snapshot_print_crash(&(struct crash_note){request->fatal_signal, request->tid,
                                                  request->is_fault,
                                                  (uintptr_t)request->fault_address},
                             &text);
    if (survey->tasks < 0) {
        buffer_add_text(&text, text.size ? " " : "");
        buffer_add_text(&text, "Threads may be missing, because the process cannot read /proc.");
    }
    adapters_list_caveats(add_caveat, &text);
    snapshot->header.remark = snapshot_intern(snapshot, text.bytes, text.size);
    buffer_free(&text);
}

void survey_take(struct snapshot *snapshot, const struct dump_request *request)
{
    static struct reading *reading;
    if (!reading)
        reading = reading_new();
    struct survey survey = {
        .snapshot = snapshot,
        .naming = {snapshot, adapters_attached(), agent.start, agent.end,
                   .with_jit_images = request->token != 0},
        .tasks = tasks_open_own(),
    };
    fill_header(&survey, request);
    self_read_begin_dump();
    if (!request->fatal_signal) /* a crashed runtime is best left alone */
        reading_begin_dump();
    list_threads(&survey, request);

    /* The thread that got the signal comes last, when it is likely to be back in its wait. */
    struct snapshot_thread *threads = snapshot_threads(snapshot), *signalled = NULL;
    for (size_t i = 0; i < snapshot_thread_count(snapshot); i++) {
        if (threads[i].tid == request->tid)
            signalled = &threads[i];
        else
            read_thread(&survey, &threads[i], reading);
    }
    if (signalled)
        read_thread(&survey, signalled, reading);
    await_answers(&survey, 1);
    remove_dropped(snapshot);
    deadlocks_find(snapshot, adapters_attached());
    if (!request->fatal_signal)
        reading_end_dump();

    naming_free(&survey.naming);
    if (survey.tasks >= 0)
        system_call(SYS_close, survey.tasks);
}
