/* What `stackshake dump` and the agent agree on.
 *
 * The command listens on a socket with a random token in its name, and queues REQUEST_SIGNAL with
 * that token. The agent connects, checks who listens, and sends an encoded snapshot. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* How the agent shows among a process's mappings. */
#define AGENT_FILE_SUFFIX "/libstackshake-agent.so"

/* SIGURG is ignored by default, so a request that crosses an exec cannot kill the new program. */
#define REQUEST_SIGNAL SIGURG

/* The kernel shows that a signal is caught, but not by whom. So while the agent would get
 * REQUEST_SIGNAL, it keeps a shared, anonymous, inaccessible mapping of this odd number of pages.
 * Making one takes no descriptor, and no call that an inherited seccomp filter would forbid. */
enum {
    LISTENING_MARK_PAGES = 23
};

/* A token's upper bits, which tell a request from another sender's signal. */
#define TOKEN_TAG UINT64_C(0x57ac000000000000)
#define TOKEN_TAG_MASK UINT64_C(0xffff000000000000)

/* Returns the size of the address, which is abstract: it is the same inside a chroot. */
socklen_t token_address(uint64_t token, struct sockaddr_un *address);

/* Reads the value of --dump-signal; "none" is 0. Returns false unless a dump can use the signal. */
bool dump_signal_parse(const char *text, int *signal);
