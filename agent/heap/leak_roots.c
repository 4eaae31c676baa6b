/* Lists the pages that may hold a pointer, from /proc/self/maps and /proc/self/pagemap. */
#include "leak_roots.h"

#include "agent/sites/agent.h"
#include "sanitizer.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"
#include "unwind/base/thread_blocks.h"
#include "unwind/walk/thread_stack.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STACKS = 1024,      /* later ones are searched as if their threads lived */
    DESCRIPTOR_WORDS = 128, /* glibc's descriptor of a thread has its id among these */
    TLS_HEADER_BYTES = 16,  /* where TLS follows the thread pointer, libc's own words come first */
    PAGES_PER_READ = 64,
};

static const uint64_t PAGE_IS_PRESENT_OR_SWAPPED = UINT64_C(3) << 62;
/* A sanitizer maps terabytes of shadow, which hold no pointer. */
static const uintptr_t SHADOW_BYTES = (uintptr_t)64 << 30;

static struct noted_stack {
    struct stack_range range;     /* it ends at the descriptor */
    struct stack_range tls;       /* empty if that lies below the descriptor, and so in `range` */
    uintptr_t mark_address, mark; /* a word of the descriptor that points into it */
    /* The kernel clears the id when the thread ends. This is stored last, and loaded first. */
    _Atomic uintptr_t id_address;
} stacks[MAX_STACKS];
static _Atomic size_t stack_count;

struct roots {
    struct stack_range dead[2 * MAX_STACKS + 2];
    size_t dead_count;
    long page_map; /* negative if there is none */
    root_visitor *visit;
    void *context;
};

/* A descriptor has a word that points into it: its own address, or an empty list's. */
static const uintptr_t *find_mark(const uintptr_t *descriptor)
{
    for (const uintptr_t *word = descriptor; word < descriptor + DESCRIPTOR_WORDS; word++)
        if (*word - (uintptr_t)descriptor < DESCRIPTOR_WORDS * sizeof *word)
            return word;
    return NULL;
}

static const uintptr_t *find_id(const uintptr_t *descriptor)
{
    uint32_t id = (uint32_t)system_call(SYS_gettid);
    for (const uintptr_t *word = descriptor; word < descriptor + DESCRIPTOR_WORDS; word++)
        if ((uint32_t)*word == id)
            return word;
    return NULL;
}

/* Where the thread pointer lies above the descriptor, static TLS fills the rest of the stack's
 * block. The descriptor has that block's address and size side by side. */
static struct stack_range find_tls_above(struct stack_range stack)
{
    const uintptr_t *pointer = __builtin_thread_pointer();
    for (const uintptr_t *word = (const uintptr_t *)stack.top; word + 1 < pointer; word++)
        if (word[0] == stack.low && word[0] + word[1] > (uintptr_t)pointer)
            return (struct stack_range){(uintptr_t)pointer + TLS_HEADER_BYTES, word[0] + word[1]};
    return (struct stack_range){0};
}

void leak_roots_note_thread(void)
{
    static THREAD_LOCAL bool is_noted;
    if (is_noted)
        return;
    is_noted = true;
    const uintptr_t *descriptor = (const uintptr_t *)pthread_self();
    struct stack_range range = thread_stack();
    if (range.top != (uintptr_t)descriptor)
        return;
    const uintptr_t *id = find_id(descriptor), *mark = find_mark(descriptor);
    size_t index = id && mark ? stack_count++ : MAX_STACKS;
    if (index >= MAX_STACKS)
        return;
    struct noted_stack *stack = &stacks[index];
    stack->range = range;
    stack->tls = find_tls_above(range);
    stack->mark_address = (uintptr_t)mark;
    stack->mark = *mark;
    stack->id_address = (uintptr_t)id;
}

/* The mark stays for as long as libc keeps the stack. */
static bool is_dead(const struct noted_stack *stack)
{
    uintptr_t mark, id_address = stack->id_address;
    int32_t id;
    return id_address && memory_copy(&mark, stack->mark_address, sizeof mark) &&
           mark == stack->mark && memory_copy(&id, id_address, sizeof id) && id <= 0;
}

void leak_roots_visit_range(uintptr_t start, uintptr_t end, root_visitor *visit, void *context)
{
    static uintptr_t words[MIN_PAGE_BYTES / sizeof(uintptr_t)];
    for (uintptr_t next; start < end; start = next) {
        next = min_page_start(start) + MIN_PAGE_BYTES;
        next = next < end ? next : end;
        if (memory_copy(words, start, next - start))
            visit(start, words, (next - start) / sizeof *words, context);
    }
}

/* Visits what the dead ranges, from number `first` on, leave of a range. */
static void visit_living(const struct roots *roots, size_t first, uintptr_t start, uintptr_t end)
{
    for (size_t i = first; i < roots->dead_count && start < end; i++) {
        struct stack_range dead = roots->dead[i];
        if (dead.low >= end || dead.top <= start)
            continue;
        visit_living(roots, i + 1, start, dead.low);
        start = dead.top;
    }
    leak_roots_visit_range(start, end, roots->visit, roots->context);
}

/* A private page that is neither in memory nor swapped out has never been written to. */
static void visit_mapping(const struct roots *roots, uintptr_t start, uintptr_t end)
{
    uint64_t states[PAGES_PER_READ] = {0};
    for (; start < end; start += PAGES_PER_READ * page_bytes()) {
        if (system_call(SYS_pread64, roots->page_map, states, sizeof states,
                        start / page_bytes() * sizeof *states) != sizeof states)
            memset(states, UINT8_MAX, sizeof states);
        for (size_t i = 0; i < PAGES_PER_READ && start + i * page_bytes() < end; i++)
            if (states[i] & PAGE_IS_PRESENT_OR_SWAPPED)
                visit_living(roots, 0, start + i * page_bytes(), start + (i + 1) * page_bytes());
    }
}

/* Anonymous memory may have been made read-only after it was filled. */
static void visit_mappings(const struct roots *roots, FILE *maps)
{
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
        const char *rights = rest + 1;
        bool may_be_written = rights[1] == 'w' || !strpbrk(rights, "/[");
        if (rights[0] == 'r' && may_be_written && !memory_zone_holds(start) &&
            start != (uintptr_t)agent.table &&
            !(sanitizer_is_loaded() && end - start > SHADOW_BYTES))
            visit_mapping(roots, start, end);
    }
    free(line);
}

bool leak_roots_visit(uintptr_t main_caller_sp, root_visitor *visit, void *context)
{
    static struct roots roots;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    roots = (struct roots){
        .dead = {{thread_stack().low, main_caller_sp}, {agent.start, agent.end}},
        .dead_count = 2,
        .page_map = system_call(SYS_openat, AT_FDCWD, "/proc/self/pagemap", O_RDONLY | O_CLOEXEC),
        .visit = visit,
        .context = context,
    };
    for (size_t i = 0; i < stack_count && i < MAX_STACKS; i++) {
        if (!is_dead(&stacks[i]))
            continue;
        roots.dead[roots.dead_count++] = stacks[i].range;
        roots.dead[roots.dead_count++] = stacks[i].tls;
    }
    visit_mappings(&roots, maps);
    system_call(SYS_close, roots.page_map);
    bool is_whole = !ferror(maps);
    return fclose(maps) == 0 && is_whole;
}
