/* Allocates from stacks that hold nothing of the compiler's or of libc's, so that their site ids
 * are the same on every machine. Each stack asks for a size of its own. */
#include <stackshake/stress.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef void relay(const void *const *steps);
extern relay fixed_root, fixed_first, fixed_second, fixed_leaf;
extern const char generated_relay[], generated_relay_end[];

#define ALLOCATE(allocator, size, ...)                                                             \
    fixed_root((const void *const[]){__VA_ARGS__, fixed_leaf, allocator, (void *)(size)})

static int recursions;

static void walk(void *unused, struct shake_stress_stack *stack)
{
    (void)unused;
    for (int i = 0; i < recursions; i++) {
        shake_stress_frame(stack, "größe", "/some/folder/list.toy", 7, NULL);
        shake_stress_frame(stack, "each", NULL, 0, NULL);
    }
    if (recursions)
        shake_stress_frame(stack, "main", "main.toy", 3, NULL);
}

static void collect(void *unused)
{
    (void)unused;
}

int main(void)
{
    size_t size = (size_t)(generated_relay_end - generated_relay);
    void *generated = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (generated == MAP_FAILED)
        return 1;
    memcpy(generated, generated_relay, size);
    __builtin___clear_cache(generated, (char *)generated + size);
    if (mprotect(generated, size, PROT_READ | PROT_EXEC) != 0)
        return 1;
    shake_stress_attach(collect, NULL);
    shake_stress_attach_walker(walk, NULL);

    ALLOCATE(malloc, 100001, fixed_second, fixed_first);
    ALLOCATE(shake_stress_point, 100002, fixed_first);
    ALLOCATE(shake_stress_point, 100003, generated, generated, fixed_first);
    ALLOCATE(shake_stress_point, 100004, fixed_first, fixed_second, fixed_first, fixed_second);
    recursions = 1;
    ALLOCATE(shake_stress_point, 100005, fixed_first);
    recursions = 3;
    ALLOCATE(shake_stress_point, 100006, fixed_second);
    return 0;
}
