/* What `stackshake dump` and the agent agree on. */
#include "dump_protocol.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SOCKET_NAME "stackshake-dump"

socklen_t token_address(uint64_t token, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){AF_UNIX, "\0" SOCKET_NAME};
    char *end = address->sun_path + sizeof SOCKET_NAME;
    memcpy(end, &token, sizeof token);
    return (socklen_t)(end + sizeof token - (char *)address);
}

/* Returns -1 unless all of `text` is a number that is small enough for a signal. */
static int parse_small_number(const char *text)
{
    char *end;
    bool digits = *text >= '0' && *text <= '9' && strlen(text) <= 2;
    long number = digits ? strtol(text, &end, 10) : -1;
    return digits && !*end ? (int)number : -1;
}

/* Reads what follows RTMIN or RTMAX. */
static int parse_real_time(const char *text, int base, char sign)
{
    int distance = *text == sign ? parse_small_number(text + 1) : *text ? -1 : 0;
    if (distance < 0 || distance > SIGRTMAX - SIGRTMIN)
        return -1;
    return sign == '+' ? base + distance : base - distance;
}

static int parse_signal(const char *text)
{
    if (strncasecmp(text, "SIG", strlen("SIG")) == 0)
        text += strlen("SIG");
    if (strncasecmp(text, "RTMIN", strlen("RTMIN")) == 0)
        return parse_real_time(text + strlen("RTMIN"), SIGRTMIN, '+');
    if (strncasecmp(text, "RTMAX", strlen("RTMAX")) == 0)
        return parse_real_time(text + strlen("RTMAX"), SIGRTMAX, '-');
    for (int signal = 1; signal < SIGRTMIN; signal++)
        if (sigabbrev_np(signal) && strcasecmp(text, sigabbrev_np(signal)) == 0)
            return signal;
    return parse_small_number(text);
}

/* The others cannot be caught, report a fault, or mean something to the kernel or to libc. */
static bool is_usable(int signal)
{
    static const int usable[] = {SIGHUP,  SIGINT,    SIGQUIT, SIGUSR1,   SIGUSR2,
                                 SIGALRM, SIGTERM,   SIGXCPU, SIGVTALRM, SIGPROF,
                                 SIGIO,   SIGSTKFLT, SIGPWR,  SIGWINCH};
    for (size_t i = 0; i < sizeof usable / sizeof *usable; i++)
        if (signal == usable[i])
            return true;
    return signal >= SIGRTMIN && signal <= SIGRTMAX;
}

bool dump_signal_parse(const char *text, int *signal)
{
    bool none = strcasecmp(text, "none") == 0;
    *signal = none ? 0 : parse_signal(text);
    return none || is_usable(*signal);
}
