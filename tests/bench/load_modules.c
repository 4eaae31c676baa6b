/* load_modules copy MODULE FOLDER COUNT: makes copies of a module, each with a build id of its own.
 * load_modules load FOLDER COUNT [jit]: loads each and lets it allocate; with `jit`, beneath a
 * frame of generated code, for which the unwinder searches the modules for a JIT's list. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char *path_of(const char *folder, int number)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/module%d.so", folder, number);
    return path;
}

static int copy(const char *module, const char *folder, int count)
{
    static const char build_id[] = "build id"; /* as CMakeLists.txt gives it */
    static char bytes[1 << 20];
    FILE *file = fopen(module, "rb");
    if (!file)
        return 1;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    char *id = memmem(bytes, size, build_id, strlen(build_id));
    for (int i = 0; id && i < count; i++) {
        memcpy(id, &i, sizeof i);
        if (!(file = fopen(path_of(folder, i), "wb")))
            return 1;
        fwrite(bytes, 1, size, file);
        fclose(file);
    }
    return !id;
}

typedef void caller(void (*function)(void));

static void call_directly(void (*function)(void))
{
    function();
}

static caller *generate_caller(void)
{
    /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
    void *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return page == MAP_FAILED ? NULL : (caller *)memcpy(page, code, sizeof code);
}

static int load(const char *folder, int count, caller *call)
{
    for (int i = 0; call && i < count; i++) {
        void *module = dlopen(path_of(folder, i), RTLD_NOW);
        if (!module)
            return 1;
        call((void (*)(void))dlsym(module, "allocate"));
    }
    return !call;
}

int main(int argc, char **argv)
{
    if (argc == 5 && strcmp(argv[1], "copy") == 0)
        return copy(argv[2], argv[3], atoi(argv[4]));
    return argc < 4 || load(argv[2], atoi(argv[3]), argc > 4 ? generate_caller() : call_directly);
}
