/* A crash handler for a stripped release build. It prints each frame's module, offset and build id,
 * and `stackshake symbolize` adds the functions and lines later, where the debug files are:
 *
 *     ./crash_handler 2>crash.txt
 *     stackshake symbolize crash.txt */
#include <stackshake/unwind.h>

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_FRAMES = 64
};

/* stdio is not safe in a signal handler. */
static void put(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

static void put_number(uintptr_t number, unsigned base, int width)
{
    char digits[17] = "";
    for (int i = width; i-- > 0; number /= base)
        digits[i] = "0123456789abcdef"[number % base];
    put(digits);
}

static void put_frame(const struct shake_frame *frame, int number)
{
    struct shake_location location;
    shake_locate(frame, &location, sizeof location);
    put("  native: #");
    put_number((uintptr_t)number, 10, 2);
    put(" pc ");
    put_number(location.offset, 16, 16);
    put("  ");
    put(location.module ? location.module : "[generated]");
    if (number > 0 && frame->flags & SHAKE_FRAME_EXACT_PC)
        put(" [exact]");
    for (size_t i = 0; i < location.build_id_size; i++) {
        put(i == 0 ? " (BuildId: " : "");
        put_number(location.build_id[i], 16, 2);
    }
    put(location.build_id_size ? ")\n" : "\n");
}

static void on_crash(int signal, siginfo_t *info, void *context)
{
    (void)info;
    struct shake_frame frames[MAX_FRAMES];
    int depth = shake_capture(context, frames, sizeof *frames, MAX_FRAMES, NULL);
    put("Crashed:\n");
    for (int i = 0; i < depth; i++)
        put_frame(&frames[i], i);
    (void)raise(signal); /* the action is the default one again */
}

static int *volatile counter;

__attribute__((noinline)) static int count_visit(void)
{
    return ++*counter; /* the crash */
}

int main(void)
{
    /* A stack of its own lets the handler report an overflow of the main one. */
    static char stack[64 * 1024];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_crash,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | (int)SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
    return count_visit() > 1; /* its caller */
}
