/* Reads every thread of another process or a core into a snapshot.
 *
 * A child process does that, since the unwinder serves one space in its life. It also lets go of a
 * held thread in good order when the command is killed or suspended.
 *
 * A blocked thread is read without being stopped, as the agent reads it. Only one that runs, or
 * whose stack needs more registers than /proc shows, is held; and only for its own reading. */
#include "outside_survey.h"

#include "agent/dump/stacks/deadlocks.h"
#include "agent/dump/stacks/naming.h"
#include "outside_runtimes.h"
#include "source_naming.h"
#include "unwind/space/maps.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Only memory that a dead server backs, or a damaged core, takes a fraction of this. */
    LIMIT_SECONDS = 120,
    /* A thread that woke during its reading is likely to be asleep again. */
    LOOKS_BEFORE_HOLD = 2,
};

struct survey {
    struct space *space;
    struct naming naming;
    struct reading *reading;
};

/* Returns false if more registers may show more. */
static bool take_reading(const struct survey *survey)
{
    struct reading *reading = survey->reading;
    const struct adapter *const *adapters = survey->naming.adapters;
    bool is_whole = reading_take_native(reading);
    for (const struct adapter *const *adapter = adapters; *adapter; adapter++)
        reading_add_managed(reading, *adapter);
    reading_add_traits(reading, adapters);
    return reading->thread.registers.known == REGISTERS_ALL ||
           (is_whole && (reading->thread.thread_pointer || !*adapters) &&
            !thread_view_hides_call(&reading->thread));
}

enum outcome {
    READ_WHOLE,
    READ_IN_PART,
    NOT_READ,
};

/* Starts from a look in the reading, and leaves the latest one there. */
static enum outcome read_undisturbed(const struct survey *survey, pid_t handle)
{
    struct thread_view *view = &survey->reading->thread;
    for (int look = 0; look < LOOKS_BEFORE_HOLD && view->registers.known; look++) {
        bool is_whole = take_reading(survey);
        if (view->registers.known == REGISTERS_ALL)
            return READ_WHOLE;
        if (space_thread_has_slept(handle, view))
            return is_whole ? READ_WHOLE : READ_IN_PART;
        if (!survey->space->look_at_thread(survey->space, handle, view))
            break;
    }
    return NOT_READ;
}

/* Returns null, or why the thread was not read in full. */
static const char *read_stack(struct survey *survey, struct snapshot_thread *thread)
{
    struct space *space = survey->space;
    struct thread_view *view = &survey->reading->thread;
    if (thread_view_has_ended(view))
        return "it has ended";
    if (view->is_blocked && !view->call.pc && !view->call.sp)
        return "it runs only in the kernel";
    enum outcome outcome = read_undisturbed(survey, thread->handle);
    const char *obstacle =
        outcome == READ_WHOLE ? NULL : space->hold_thread(space, thread->handle, view);
    if (outcome != READ_WHOLE && !obstacle) {
        take_reading(survey);
        space->release_thread(space, thread->handle);
    }
    if (outcome != NOT_READ || !obstacle)
        naming_fill(&survey->naming, survey->reading, thread);
    return obstacle;
}

static void read_thread(void *context, pid_t handle)
{
    struct survey *survey = context;
    struct space *space = survey->space;
    struct snapshot *snapshot = survey->naming.snapshot;
    struct thread_view *view = &survey->reading->thread;
    if (!space->look_at_thread(space, handle, view))
        return;
    struct snapshot_thread thread = {.tid = view->tid,
                                     .name = snapshot_intern_text(snapshot, view->name),
                                     .state = (unsigned char)view->state,
                                     .handle = handle};
    const char *obstacle = read_stack(survey, &thread);
    if (obstacle) {
        /* Only the main thread stays for more than a moment after its end. */
        if (!space->look_at_thread(space, handle, view) ||
            (thread_view_has_ended(view) && thread.tid != snapshot->header.pid))
            return;
        naming_set_obstacle(&survey->naming, &thread, obstacle);
    }
    buffer_add(&snapshot->threads, &thread, sizeof thread);
}

static bool survey_space(const struct outside_subject *subject, struct snapshot *snapshot)
{
    struct survey survey = {
        subject->space, {.snapshot = snapshot, .with_jit_images = true}, reading_new()};
    if (!survey.reading || capture_start_outside(subject->space, &shake_isolated_library))
        return false;
    g_autoptr(GString) remark = g_string_new(subject->remark);
    survey.naming.adapters = outside_runtimes_attach(remark);
    snapshot->header =
        (struct snapshot_header){.pid = subject->pid, .time = (uint64_t)subject->time};
    snapshot->header.command_line = snapshot_intern_text(snapshot, subject->command_line);
    snapshot->header.remark = snapshot_intern_text(snapshot, g_strchomp(remark->str));

    subject->space->list_threads(subject->space, read_thread, &survey);
    deadlocks_find(snapshot, survey.naming.adapters);
    return !snapshot->pool.failed && !snapshot->threads.failed;
}

/* It leaves the command's process group, and takes a name that `killall stackshake` passes over. */
_Noreturn static void serve(const struct outside_subject *subject, int answer)
{
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGALRM);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(LIMIT_SECONDS);
    setpgid(0, 0);
    prctl(PR_SET_NAME, "shake-reader");

    struct snapshot snapshot = {0};
    struct buffer message = {0};
    if (survey_space(subject, &snapshot))
        snapshot_encode(&snapshot, &message);
    for (size_t sent = 0; sent < message.size;) {
        ssize_t count = write(answer, message.bytes + sent, message.size - sent);
        if (count <= 0)
            break;
        sent += (size_t)count;
    }
    _exit(0);
}

/* Nearly every thread has a frame in libc, whose debug file takes longer to read than the threads.
 */
static void prepare_naming(struct space *space)
{
    Dl_info own;
    struct maps maps;
    g_autofree char *libc =
        dladdr(gnu_get_libc_version(), &own) ? realpath(own.dli_fname, NULL) : NULL;
    if (!libc || !space->list_mappings(space, &maps))
        return;
    for (size_t i = 0; i < maps.count; i++)
        if (!maps.mappings[i].offset && strcmp(maps.mappings[i].name, libc) == 0)
            source_naming_prepare(libc);
    maps_free(&maps);
}

const char *outside_survey_take(const struct outside_subject *subject, struct snapshot *snapshot)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return g_strerror(errno);
    pid_t child = fork();
    const char *failure = child < 0 ? g_strerror(errno) : NULL;
    if (child == 0) {
        close(ends[0]);
        serve(subject, ends[1]);
    }
    close(ends[1]);
    prepare_naming(subject->space);

    struct buffer message = {0};
    char chunk[1 << 16];
    for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof chunk))) > 0;)
        buffer_add(&message, chunk, (size_t)count);
    close(ends[0]);
    int status = 0;
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (!failure && !snapshot_decode(snapshot, message.bytes, message.size))
        failure = !WIFSIGNALED(status)          ? "memory ran out"
                  : WTERMSIG(status) == SIGALRM ? "reading it took more than two minutes"
                                                : "the reader was ended by a signal";
    buffer_free(&message);
    return failure ?: snapshot_thread_count(snapshot) ? NULL : "it has ended";
}
