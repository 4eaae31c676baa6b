/* Lists the pages that may hold a pointer, from /proc/self/maps and /proc/self/pagemap. */
#include "leak_roots.h"

#include "agent/sites/agent.h"
#include "sanitizer.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"
#include "unwind/base/thread_blocks.h"
#include "unwind/walk/thread_stack.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STACKS = 1024,      /* later ones are searched as if their threads lived */
    DESCRIPTOR_WORDS = 128, /* glibc's descriptor of a thread has its id among these */
    PAGES_PER_READ = 64,
};

static const uint64_t PAGE_IS_PRESENT_OR_SWAPPED = UINT64_C(3) << 62;
/* A sanitizer maps terabytes of shadow, which hold no pointer. */
static const uintptr_t SHADOW_BYTES = (uintptr_t)64 << 30;

static struct noted_stack {
    struct stack_range range; /* it ends at the descriptor */
    uintptr_t id_address;     /* the kernel clears that when the thread ends */
} stacks[MAX_STACKS];
static _Atomic size_t stack_count;

struct roots {
    struct stack_range dead[MAX_STACKS + 2];
    size_t dead_count;
    long page_map; /* negative if there is none */
    root_visitor *visit;
    void *context;
};

void leak_roots_note_thread(void)
{
    static THREAD_LOCAL bool is_noted;
    if (is_noted)
        return;
    is_noted = true;
    const uint64_t *descriptor = __builtin_thread_pointer();
    struct stack_range range = thread_stack();
    if (range.top != (uintptr_t)descriptor)
        return;
    uint32_t id = (uint32_t)system_call(SYS_gettid);
    size_t word = 0, index;
    while (word < DESCRIPTOR_WORDS && (uint32_t)descriptor[word] != id)
        word++;
    if (word < DESCRIPTOR_WORDS && (index = stack_count++) < MAX_STACKS)
        stacks[index] = (struct noted_stack){range, (uintptr_t)&descriptor[word]};
}

/* A descriptor starts with its own address, for as long as libc keeps the stack. */
static bool is_dead(const struct noted_stack *stack)
{
    uintptr_t self;
    int32_t id;
    return memory_copy(&self, stack->range.top, sizeof self) && self == stack->range.top &&
           memory_copy(&id, stack->id_address, sizeof id) && id <= 0;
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

static void visit_page(const struct roots *roots, uintptr_t page)
{
    uintptr_t start = page, end = page + page_bytes();
    for (size_t i = 0; i < roots->dead_count; i++)
        if (stack_range_has(roots->dead[i], start))
            start = roots->dead[i].top;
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
                visit_page(roots, start + i * page_bytes());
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
    for (size_t i = 0; i < stack_count && i < MAX_STACKS; i++)
        if (is_dead(&stacks[i]))
            roots.dead[roots.dead_count++] = stacks[i].range;
    visit_mappings(&roots, maps);
    system_call(SYS_close, roots.page_map);
    bool is_whole = !ferror(maps);
    return fclose(maps) == 0 && is_whole;
}
