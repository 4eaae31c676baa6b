/* Usage: host LIBRUBY SCRIPT. Embeds a Ruby that it loads after its own start. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!library) {
        fprintf(stderr, "cannot load Ruby: %s\n", dlerror());
        return 1;
    }
    void (*init_stack)(void *) = dlsym(library, "ruby_init_stack");
    void (*init)(void) = dlsym(library, "ruby_init");
    void *(*options)(int, char **) = dlsym(library, "ruby_options");
    int (*run_node)(void *) = dlsym(library, "ruby_run_node");

    char *arguments[] = {argv[0], "--disable-gems", "-I.", argv[2], NULL};
    init_stack(&library);
    init();
    return run_node(options(4, arguments));
}
