/* script_vm MODE: an interpreter whose allocations all have one native stack, so that only its
 * walker tells them apart. It runs main (line 3), which calls build (lines 7, 8 and 9).
 *
 *   run    allocates on each line of build, and prints how often it was asked to collect
 *   lose   the same, but a collection on line 8 makes it crash on line 9
 *   wait   says "ready" on line 9, and reads its input */
#include <stackshake/stress.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct frame {
    const char *function;
    volatile uint32_t line;
    struct frame *caller;
};

static struct frame *volatile innermost;
static const char *mode;
static int collections;
static bool lost;

/* The file's name is in a buffer that does not outlive the walk. */
static void walk(void *file, struct shake_stress_stack *stack)
{
    char copy[32];
    for (const struct frame *frame = innermost; frame; frame = frame->caller) {
        memcpy(copy, file, strlen(file) + 1);
        bool has_room = shake_stress_frame(stack, frame->function, copy, frame->line, frame);
        explicit_bzero(copy, sizeof copy);
        if (!has_room)
            return;
    }
}

static void collect(void *count)
{
    ++*(int *)count;
    lost |= innermost->line == 8;
    shake_stress_point(1000); /* as a finalizer would */
}

__attribute__((noinline)) static void execute(uint32_t line)
{
    innermost->line = line;
    if (line == 9 && lost && strcmp(mode, "lose") == 0)
        abort();
    if (line == 9 && strcmp(mode, "wait") == 0) {
        puts("ready");
        fflush(stdout);
        getchar();
    }
    shake_stress_point(line);
    __asm__ volatile("" ::: "memory"); /* no tail call */
}

__attribute__((noinline)) static void interpret_build(void)
{
    struct frame frame = {"build", 7, innermost};
    innermost = &frame;
    for (volatile uint32_t line = 7; line <= 9; line++)
        execute(line);
    innermost = frame.caller;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    mode = argv[1];
    shake_stress_attach(collect, &collections);
    shake_stress_attach_walker(walk, "lib/list.toy");

    struct frame frame = {"toy_main", 3, NULL};
    innermost = &frame;
    interpret_build();
    innermost = NULL;
    printf("%d collections\n", collections);
    return 0;
}
