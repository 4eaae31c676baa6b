/* starter WAY PROGRAM [bare]: starts the program in that way; if `bare`, without an environment.
 * The way "dlmopen" loads a library instead. */
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *way = argv[1];
    char *program = argv[2], *words[] = {program, NULL};
    static char *none[] = {NULL};
    pid_t child;
    if (argc > 3)
        environ = none;
    if (strcmp(way, "execl") == 0)
        return execl(program, program, NULL);
    if (strcmp(way, "execvp") == 0)
        return execvp(program, words);
    if (strcmp(way, "fexecve") == 0)
        return fexecve(open(program, O_RDONLY), words, environ);
    if (strcmp(way, "system") == 0)
        return system(program);
    if (strcmp(way, "popen") == 0)
        return pclose(popen(program, "r"));
    if (strcmp(way, "dlmopen") == 0)
        return !dlmopen(LM_ID_NEWLM, program, RTLD_NOW);
    return (strcmp(way, "posix_spawn") == 0 ? posix_spawn : posix_spawnp)(
               &child, program, NULL, NULL, words, environ) != 0 ||
           wait(NULL) != child;
}
