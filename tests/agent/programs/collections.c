/* A Boehm GC client that can tell when it has collected, and misbehaves on cue. The argument picks
 * the way. It never allocates enough to collect by itself. */
#define GC_THREADS
#include <gc.h>
#include <gc/gc_inline.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

static inline __attribute__((always_inline)) bool allocation_collects(void)
{
    GC_word before = GC_get_gc_no();
    GC_reachable_here(GC_MALLOC(16));
    return GC_get_gc_no() != before;
}

#define SITE(name)                                                                                 \
    OWN_FRAME static bool name(void)                                                               \
    {                                                                                              \
        __asm__ volatile("# " #name);                                                              \
        return allocation_collects();                                                              \
    }

SITE(first_culprit)
SITE(second_culprit)
SITE(bystander)

static void bystanders(void)
{
    for (volatile int i = 0; i < 2; i++) {
        bystander();
        bystander();
        bystander();
    }
}

static int hits(void)
{
    for (volatile int hit = 1; hit <= 40; hit++)
        if (bystander())
            printf("%d ", hit);
    return 0;
}

OWN_FRAME static void victim(int *volatile pointer)
{
    *pointer = 1; /* NOLINT(clang-analyzer-core.NullDereference): the crash is the point */
}

static int crash(void)
{
    bystanders();
    if (first_culprit())
        victim(NULL);
    return 0;
}

static int hang(void)
{
    if (first_culprit())
        pause();
    return 0;
}

static int needs_two(void)
{
    bystanders();
    bool first = first_culprit();
    bystanders();
    bool second = second_culprit();
    bystanders();
    return first && second ? 3 : 0;
}

static int two_bugs(void)
{
    if (first_culprit())
        return 3;
    bystanders();
    return second_culprit() ? 4 : 0;
}

static int too_slow(void)
{
    int collections = 0;
    for (volatile int i = 0; i < 40; i++)
        collections += first_culprit() + second_culprit();
    return collections > 9;
}

static int output(void)
{
    bystanders();
    printf("same\n%s\n", first_culprit() ? "wrong" : "right");
    return 0;
}

OWN_FRAME static void descend(int depth)
{
    bystander();
    if (depth)
        descend(depth - 1);
    __asm__ volatile("");
}

static int recursion(void)
{
    descend(200);
    return 0;
}

static int disabled(void)
{
    GC_disable();
    bystanders();
    return 0;
}

static int aligned(void)
{
    void *object;
    return GC_posix_memalign(&object, 64, 4242);
}

/* NOLINTNEXTLINE(readability-redundant-declaration): weak, as libgc before 8.2 lacks it. */
__attribute__((weak)) void GC_set_disable_automatic_collection(int);

static int manual(void)
{
    if (!GC_set_disable_automatic_collection)
        return 77;
    GC_set_disable_automatic_collection(1);
    bool while_manual = first_culprit();
    GC_set_disable_automatic_collection(0);
    printf("%d %d\n", while_manual, second_culprit());
    return 0;
}

static void *in_thread(void *unused)
{
    bystanders();
    return unused;
}

static int threads_and_child(void)
{
    pthread_t four[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&four[i], NULL, in_thread, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(four[i], NULL);
    int status = 0;
    if (fork() == 0)
        _exit(first_culprit());
    wait(&status);
    return status != 0;
}

static jmp_buf outside;

static void jump_out(void)
{
    longjmp(outside, 1);
}

static void ignore(void *object, void *data)
{
    (void)object, (void)data;
}

/* The notifier runs at the end of a collection that has left finalizers to run. */
static int jumps(void)
{
    GC_set_finalize_on_demand(1);
    GC_set_finalizer_notifier(jump_out);
    GC_disable();
    for (int i = 0; i < 20; i++)
        GC_REGISTER_FINALIZER(GC_MALLOC(16), ignore, NULL, NULL, NULL);
    GC_enable();
    if (!setjmp(outside))
        first_culprit();
    else
        puts("jumped");
    GC_set_finalizer_notifier(NULL);
    puts(second_culprit() ? "collected" : "did not collect");
    return 0;
}

static int free_lists(void)
{
    void *list = NULL;
    for (int i = 0; i < 100; i++) {
        if (!list)
            GC_generic_malloc_many(32, GC_I_NORMAL, &list);
        list = GC_NEXT(list);
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } ways[] = {
        {"hits", hits},           {"crash", crash},       {"hang", hang},
        {"needs-two", needs_two}, {"two-bugs", two_bugs}, {"output", output},
        {"recursion", recursion}, {"disabled", disabled}, {"threads-and-child", threads_and_child},
        {"jumps", jumps},         {"lists", free_lists},  {"too-slow", too_slow},
        {"manual", manual},       {"aligned", aligned},
    };
    GC_set_handle_fork(1);
    GC_INIT();
    for (size_t i = 0; argc >= 2 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            return ways[i].run();
    return 99;
}
