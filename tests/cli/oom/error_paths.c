/* Usage: oom_error_paths SCENE...
 * Each scene meets a failed allocation in its own way. Those named bad_* are at fault. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-*,misc-redundant-expression): the faults are the point */

struct node {
    struct node *next;
    char *text;
    size_t last_word; /* glibc lays the next chunk's header over it */
};

static void *kept;
static _Thread_local struct node *kept_by_thread;

static struct node *new_node(void)
{
    return calloc(1, sizeof(struct node));
}

static int bad_null(void)
{
    struct node *node = new_node();
    node->last_word = 1;
    free(node);
    return 0;
}

static int bad_double_free(void)
{
    struct node *node = new_node(), *next = node ? new_node() : NULL;
    if (!next)
        free(node);
    free(node);
    free(next);
    return !next;
}

static int bad_output(void)
{
    char *text = strdup("the answer");
    printf("%s\n", text ? text : "");
    free(text);
    return 0;
}

static int bad_early_return(void)
{
    struct node *first = new_node();
    if (!first)
        return 1;
    struct node *second = new_node();
    if (!second)
        return 1;
    free(first), free(second);
    return 0;
}

static int bad_twice_over(void)
{
    return bad_early_return() || bad_early_return();
}

/* The only pointer to the text is left in a freed block. */
static int bad_member(void)
{
    struct node *node = new_node();
    if (!node || !(node->text = strdup("member")))
        return free(node), 1;
    if (!(node->next = new_node()))
        return free(node), 1;
    free(node->next), free(node->text), free(node);
    return 0;
}

static int bad_realloc(void)
{
    struct node *ring = new_node();
    if (!ring || !(ring->next = new_node()))
        return free(ring), 1;
    ring->next->next = ring;
    if (!(ring = realloc(ring, 4000)))
        return 1;
    free(ring->next), free(ring);
    return 0;
}

static void *work(void *status)
{
    *(int *)status = bad_early_return();
    return NULL;
}

static int bad_in_thread(void)
{
    pthread_t thread;
    int status = 1;
    if (pthread_create(&thread, NULL, work, &status) == 0)
        pthread_join(thread, NULL);
    return status;
}

static void *bad_thread_local(void *status)
{
    if (!(kept_by_thread = new_node()) || !(kept_by_thread->next = new_node()))
        return NULL;
    free(kept_by_thread->next), free(kept_by_thread);
    *(int *)status = 0;
    return NULL;
}

static int bad_in_thread_local(void)
{
    pthread_t thread;
    int status = 1;
    if (pthread_create(&thread, NULL, bad_thread_local, &status) == 0)
        pthread_join(thread, NULL);
    return status;
}

/* After a failure it stays, with one block in a thread-local variable and one in a register. */
static void *hold_for_ever(void *is_done)
{
    register struct node *held = (kept_by_thread = new_node()) ? new_node() : NULL;
    struct node *last = held ? new_node() : NULL;
    if (last)
        free(last), free(held), free(kept_by_thread);
    sem_post(is_done);
    for (;;) {
        pause();
        __asm__ volatile("" : "+r"(held));
    }
}

static int thread_still_reaches(void)
{
    static sem_t is_done;
    pthread_t thread;
    sem_init(&is_done, 0, 0);
    return pthread_create(&thread, NULL, hold_for_ever, &is_done) != 0 || sem_wait(&is_done) != 0;
}

static int still_reaches(void)
{
    void **pool = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct node *node = new_node();
    if (!node)
        return 1;
    kept = &node->text;
    if (!(node->next = new_node()) || !(kept_by_thread = new_node()) || !(*pool = new_node()) ||
        !(node->text = strdup("last")))
        return 1;
    free(node->text), free(*pool), free(kept_by_thread), free(node->next), free(node);
    return 0;
}

static void clean_up(void)
{
    free((void *)~(size_t)kept);
}

static int cleans_up_at_exit(void)
{
    kept = (void *)~(size_t)new_node();
    atexit(clean_up);
    struct node *node = new_node();
    free(node);
    return !node;
}

static int always_leaks(void)
{
    return !new_node() || !new_node();
}

static int exits_on_the_spot(void)
{
    if (bad_early_return())
        exit(1);
    return 0;
}

static int always_leaks_and_exits(void)
{
    if (!always_leaks())
        exit(0);
    return 1;
}

static void *insist(void *block)
{
    if (!block)
        abort();
    return block;
}

static int aborts(void)
{
    free(insist(malloc(1)));
    free(insist(malloc(2)));
    return 0;
}

static int varies(void)
{
    free(new_node());
    return printf("%d\n", getpid()) < 0;
}

/* NOLINTEND(clang-analyzer-*,misc-redundant-expression) */

#define SCENE(name)                                                                                \
    if (strcmp(*scene, #name) == 0 && name())                                                      \
    return 1

int main(int argc, char **argv)
{
    for (char **scene = argv + 1; scene < argv + argc; scene++) {
        SCENE(bad_null);
        SCENE(bad_double_free);
        SCENE(bad_output);
        SCENE(bad_twice_over);
        SCENE(bad_member);
        SCENE(bad_realloc);
        SCENE(bad_in_thread);
        SCENE(bad_in_thread_local);
        SCENE(thread_still_reaches);
        SCENE(still_reaches);
        SCENE(cleans_up_at_exit);
        SCENE(always_leaks);
        SCENE(exits_on_the_spot);
        SCENE(always_leaks_and_exits);
        SCENE(aborts);
        SCENE(varies);
    }
    return 0;
}
