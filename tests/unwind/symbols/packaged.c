/* The program that packaging.sh builds in every way. From the end of one chain of calls it makes an
 * allocation for the agent to see, and prints the stack that the library gives it. */
#include <stackshake/names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWN_FRAME __attribute__((noinline, used))

enum {
    MAX_FRAMES = 32,
    MAX_NAMES = 4,
};

static struct shake_frame frames[MAX_FRAMES];
static int depth;
static enum shake_end end;
static void *volatile block;

OWN_FRAME static void innermost(void)
{
    block = malloc(4242), depth = shake_capture(NULL, frames, sizeof *frames, MAX_FRAMES, &end);
}

__attribute__((always_inline)) static inline void inlined(void)
{
    innermost();
    free(block);
}

OWN_FRAME static int variable_frame(size_t size)
{
    volatile char bytes[size];
    bytes[0] = 0;
    inlined();
    return bytes[0];
}

OWN_FRAME static int large_frame(size_t size)
{
    volatile char bytes[5000];
    bytes[size] = 0;
    return variable_frame(size) + bytes[size];
}

int main(int argc, char **argv)
{
    int status = large_frame((size_t)argc);
    struct shake_namer *namer = shake_namer_new();
    if (!namer)
        return EXIT_FAILURE;
    for (int i = 0; i < depth; i++) {
        struct shake_name names[MAX_NAMES];
        int count = shake_name_frame(namer, &frames[i], names, sizeof *names, MAX_NAMES);
        for (const struct shake_name *name = names; name < names + count; name++)
            if (strstr(name->module, "/libc.so") == NULL)
                printf("%s:%u%s ", name->function ? name->function : "?", name->line,
                       frames[i].flags & SHAKE_FRAME_GUESSED ? "(guessed)" : "");
    }
    puts(shake_end_name(end));
    shake_namer_free(namer);
    return status;
}
