/* What the dump's test programs share. Each holds several scenes, and plays the one that its
 * argument names. A scene that waits to be dumped says "ready PID" first. */
#pragma once

#include "machine.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Keeps a function's frame on the stack, under its own name. */
#define FRAME __attribute__((noipa))
#define NO_TAIL_CALL() __asm__ volatile("")

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("%s:%d: %s\n", __FILE__, __LINE__, #condition);                                 \
            fflush(stdout);                                                                        \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

struct scene {
    const char *name;
    void (*play)(void);
};

#define SCENE(function)                                                                            \
    {                                                                                              \
#function, function                                                                        \
    }

static inline void say_ready(void)
{
    char line[32];
    int length = snprintf(line, sizeof line, "ready %d\n", getpid());
    CHECK(write(STDOUT_FILENO, line, (size_t)length) == length);
}

static inline pthread_t start_thread(const char *name, void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    pthread_setname_np(thread, name);
    return thread;
}

/* A thread's function, for one that a dump has to signal or to hold. */
static inline void *run_behind_register(void *function)
{
    return call_behind_register((void *(*)(void *))function, NULL);
}

FRAME __attribute__((unused)) static void wait_for_ever(void)
{
    pause();
    CHECK(!"pause was interrupted");
}

static inline int play_scene(const struct scene *scenes, size_t count, int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < count; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            puts("ok");
            return 0;
        }
    }
    for (size_t i = 0; i < count; i++)
        puts(scenes[i].name);
    return argc > 1;
}

/* Defines main. Without an argument it lists the scenes. */
#define SCENES(...)                                                                                \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct scene scenes[] = {__VA_ARGS__};                                        \
        return play_scene(scenes, sizeof scenes / sizeof *scenes, argc, argv);                     \
    }
