/* Prints its own stack.
 *
 *     cc -g print_stack.c $(pkg-config --cflags --libs stackshake) */
#include <dlfcn.h>
#include <stackshake/names.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FRAMES = 64,
    MAX_NAMES = 16, /* for one frame: its function, and the calls inlined there */
};

static void print_name(const struct shake_name *name)
{
    printf("%s", name->function ? name->function : "?");
    if (name->file)
        printf(" at %s:%u", name->file, name->line);
    else if (name->module)
        printf(" in %s", name->module);
    puts(name->flags & SHAKE_NAME_INLINED ? " (inlined)" : "");
}

static void print_stack(struct shake_namer *namer)
{
    struct shake_frame frames[MAX_FRAMES];
    enum shake_end end;
    int depth = shake_capture(NULL, frames, sizeof *frames, MAX_FRAMES, &end);
    for (int i = 0; i < depth; i++) {
        struct shake_name names[MAX_NAMES];
        int count = shake_name_frame(namer, &frames[i], names, sizeof *names, MAX_NAMES);
        for (int j = 0; j < count; j++)
            print_name(&names[j]);
    }
    printf("end: %s\n", shake_end_name(end));
}

int main(void)
{
    struct shake_namer *namer = shake_namer_new();
    if (!namer) {
        fprintf(stderr, "cannot name frames: %s\n", dlerror());
        return EXIT_FAILURE;
    }
    print_stack(namer);
    shake_namer_free(namer);
    return EXIT_SUCCESS;
}
