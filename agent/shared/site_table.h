/* The memory that the command shares with every process of one run: its orders, and the sites,
 * stacks and injections that the processes record.
 *
 * It is a sparse file in memory in which records are only added, without locks, so a process may
 * die at any instruction. Records name each other by their offset, a `table_ref`; 0 is none.
 *
 * A record is filled in by plain stores, and then published by an atomic one: of an index's entry,
 * a list's head or a site's `stack`. A reader must get its first ref from an atomic load. */
#pragma once

#include "runtime/adapters/object_terms.h"
#include "unwind/modules/module.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t table_ref;

enum {
    RECORD_ALIGNMENT = 8,
    INDEXED_RECORD_BYTES = 256, /* no record that an index finds is larger */
    TABLE_MIN_BYTES = 2 << 20,
    /* Of a limit on address space, the table takes this part at most. */
    TABLE_ADDRESS_SPACE_SHARE = 8,
};

enum run_mode {
    RUN_SITES,
    RUN_GC,
    RUN_OOM,
};

enum run_injections {
    INJECT_NOWHERE,
    INJECT_IN_SCOPE, /* at each site in scope that is not excluded */
    INJECT_CHOSEN,   /* only at sites that have a `choice` */
};

/* How much a run learns of single objects. Each step includes those before it. */
enum run_tracking {
    TRACK_NOTHING,
    TRACK_ROLES,   /* those of sites that have a role */
    TRACK_FATES,   /* of all; it needs `records_all` */
    TRACK_HOLDERS, /* also malloc's blocks, to find what points to a watched object */
};

/* The command's orders. */
struct run_orders {
    enum run_mode mode;
    enum run_injections injections;
    enum run_tracking tracking;
    enum rule_checks checks;
    uint64_t suspects;           /* for CHECK_HARM, from an earlier run */
    bool records_all;            /* else only chosen sites are recorded, which is quicker */
    bool follows_frees;          /* for live bytes; under oom, to search for leaks */
    bool records_left_out;       /* with that, also the sites that are out of scope */
    bool stops_at_injection;     /* for a debugger */
    uint32_t shard, shard_count; /* with a count, inject only where id % count == shard */
    int64_t deadline; /* inject nothing after this many microseconds of CLOCK_MONOTONIC */
};

enum {
    INDEX_LEVELS = 7
};

/* Finds records by the 64-bit key that is their first member. It grows without moving anything: a
 * key has one cache line in each level, and goes to the first of them that has room. An entry is
 * the key's low half above the record's ref. */
struct table_index {
    _Atomic table_ref levels[INDEX_LEVELS];
};

/* How many entries a level has. */
size_t table_index_entries(unsigned level);

enum {
    MAX_ROUNDS = 30 /* a site's hit 2^n is its round n */
};

/* The injections that the command has chosen at one site. */
struct table_choice {
    uint32_t hits;                   /* their sum, since each is a power of two */
    bool as_usual;                   /* also the hits that any stressed site gets */
    uint8_t collections[MAX_ROUNDS]; /* 0 leaves it to the adapter */
};

struct table_site {
    uint64_t key;                 /* the site's id */
    _Atomic uint64_t hits, bytes; /* without those still in a table_counters */
    _Atomic table_ref stack;
    _Atomic uint32_t chances; /* hits at which an injection was possible */
    table_ref choice;
    uint32_t extension_frame; /* as in struct chance, at its first hit */
    uint8_t end;              /* enum shake_end */
    uint8_t role;             /* enum object_role */
    /* These are true or false. A bool that the program had overwritten would be neither. */
    uint8_t left_out;     /* of the scope */
    uint8_t in_callback;  /* as in struct chance */
    uint8_t by_extension; /* an extension allocates here, directly or through a wrapper */
    uint8_t thinned;      /* an injection was due, but not worth its cost */
    uint8_t excluded;     /* by the command */
    uint8_t over_budget;  /* it missed an injection */
};

/* A stack is a run of words, innermost first. Each is a table_frame's ref, except the last. That is
 * STACK_LINK plus the ref of the word in an earlier stack at which the outer frames go on, or plus
 * 0 if there are none. */
enum {
    STACK_LINK = 1
};

enum table_frame_kind {
    TABLE_FRAME_NATIVE,
    TABLE_FRAME_GENERATED,
    TABLE_FRAME_MANAGED,
};

enum {
    /* Among a frame's flags: it stands at the start of a function that has made a tail call. */
    TABLE_FRAME_TAIL_CALL = 1 << 7
};

struct table_frame {
    uint64_t key;
    uint64_t address;         /* in the module's file; for generated code, the pc */
    uint64_t id_part;         /* what a managed frame adds to a site's id */
    table_ref module;         /* for generated code, the JIT's ELF image */
    table_ref function, file; /* strings, where the command could not find them afterwards */
    uint32_t line;
    uint32_t names; /* for the command: where it keeps this frame's names, once it has them */
    uint8_t kind;   /* enum table_frame_kind */
    uint8_t flags;  /* enum shake_frame_flags */
};

struct table_module {
    uint64_t key;
    struct file_identity file;
    table_ref path;
    _Atomic table_ref copy; /* of the whole file, if that may be gone when the command names it */
    uint32_t copy_size;
};

struct table_injection {
    table_ref previous;
    table_ref site;
    uint32_t hit;
    uint8_t collections;  /* enum collection; 0 for a failed allocation */
    bool after_extension; /* as in struct chance */
    _Atomic bool retracted;
};

/* How many objects of one site have met a fate. */
struct table_loss {
    uint64_t key; /* the site's id */
    table_ref site;
    _Atomic uint32_t count;
};

/* What is known of a watched object that met its fate. */
struct table_lost {
    uint8_t runtime;             /* its place in adapter_table.h */
    uint8_t fate;                /* enum object_fate */
    uint8_t holder_kind;         /* enum holder_kind */
    table_ref injection;         /* the latest at the time */
    table_ref type, holder_type; /* strings */
    table_ref holder_site;       /* where the holder's memory was allocated */
    table_ref holder_frame;      /* at the holder's marker, or at a global variable */
};

/* A function that has broken a rule. */
struct table_breach {
    table_ref previous;
    table_ref rule, type; /* strings */
    table_ref function;   /* a frame */
    table_ref stack;
};

/* A stack at which the program has read the collector's counters. */
struct table_counter_read {
    table_ref previous;
    table_ref stack;
};

/* A frame in one of the user's extensions. It may be listed many times. */
struct table_entry_point {
    table_ref previous;
    table_ref frame;
    bool is_function; /* one that the extension has registered; else the frame is just anywhere */
};

enum {
    COUNTERS_PER_BLOCK = 1024
};

/* One block of a thread's counters; see thread_counters.h. */
struct table_counters {
    table_ref previous;
    struct table_counter {
        uint64_t key; /* means something to that thread only */
        uint64_t bytes;
        uint32_t hits;
        table_ref site;
    } slots[COUNTERS_PER_BLOCK];
};

/* A runtime that some process has attached to or declined. */
struct table_runtime {
    table_ref previous;
    table_ref name;
    table_ref refusal;
    table_ref note; /* what its adapter cannot see or vouch for; each note has its own record */
};

enum blind_spot_kind {
    BLIND_PROGRAM,     /* it was started more often than the agent joined the run in it */
    BLIND_DEEP_BOUND,  /* a library loaded with RTLD_DEEPBIND, which calls runtimes directly */
    BLIND_DEEP_HEAP,   /* the same, if it calls malloc directly too */
    BLIND_NAMESPACE,   /* a library that dlmopen has loaded, with a libc of its own */
    BLIND_STRICT_MODE, /* a thread of this program entered seccomp's strict mode */
    BLIND_SANITIZER,   /* a function of one that is linked in, which could not be hooked */
    BLIND_SPOT_KINDS,
};

/* Something whose allocations the agent does not see, if `count` is above 0 at the end. */
struct table_blind_spot {
    uint64_t key;
    table_ref name;
    _Atomic int32_t count;
    uint8_t kind; /* enum blind_spot_kind */
};

/* The roots of what heap_records.h describes. */
struct table_heap {
    _Atomic table_ref last_process;
    _Atomic uint32_t pages_in_use;
    _Atomic uint64_t spare_pages; /* see spare_pages_head */
    _Atomic int64_t largest_peak; /* of any process, roughly */
    _Atomic bool is_inexact;
    _Atomic bool has_pid_namespace; /* so a process's id may mean another one to the command */
    _Atomic bool has_searched;      /* for leaks */
    _Atomic bool hides_leaks;       /* its allocator keeps pointers to blocks that are in use */
    struct table_index leaks;
    _Atomic table_ref last_report;
    _Atomic uint32_t report_count;
};

enum {
    TABLE_PIDS = 256 /* the latest processes are remembered, to be dumped after a hang */
};

struct site_table {
    uint64_t magic;
    uint32_t size;
    struct run_orders orders;
    struct table_index sites, frames, modules, blind_spots, losses;

    _Atomic uint32_t used;
    _Atomic bool full;
    _Atomic bool cramped; /* some process could not map as much of it as it needed */
    _Atomic uint32_t copied_bytes, counters_count;
    _Atomic uint32_t process_count, injection_count;
    _Atomic table_ref last_injection, last_counters, last_runtime;
    _Atomic table_ref failure; /* a string: why some process could not start the unwinder */
    _Atomic int crash_signal;
    _Atomic table_ref crash_stack;
    _Atomic bool has_touch; /* of memory that a forced collection had freed */
    _Atomic table_ref touch_stack;
    _Atomic table_ref lost, last_breach, last_counter_read, last_entry_point;
    _Atomic bool has_extensions; /* some runtime has such a thing */
    _Atomic bool has_checked;    /* as in rule_check_begins */
    _Atomic uint64_t suspects;   /* as in rule_suspect */
    struct table_heap heap;
    _Atomic int32_t pids[TABLE_PIDS];
};

#define SITE_TABLE_NAME "stackshake" /* of its file in memory */

/* An agent of another build must not take the table for its own. */
#define SITE_TABLE_MAGIC (UINT64_C(0x5348414b45000200) + sizeof(struct site_table))

/* Makes an empty table in `file`. Returns null with errno set. */
struct site_table *site_table_create(int file, const struct run_orders *orders);

/* Maps the first `size` bytes, at `hint` if that is free. Returns null with errno set. */
struct site_table *site_table_map(long file, void *hint, size_t size);

void site_table_close(struct site_table *table);

/* The rest is async-signal-safe, and locks only to extend the mapping. Where there is no room, a
 * result is 0 or null, and `full` or `cramped` is set. */

static inline void *site_table_at(const struct site_table *table, table_ref ref)
{
    return (char *)table + ref;
}

static inline table_ref site_table_ref(const struct site_table *table, const void *record)
{
    return (table_ref)((const char *)record - (const char *)table);
}

/* Zeroed, at a multiple of RECORD_ALIGNMENT. */
void *site_table_allocate(struct site_table *table, size_t size);

/* An empty text gives 0. */
table_ref site_table_add_text(struct site_table *table, const char *text);

void *site_table_find(const struct site_table *table, const struct table_index *index,
                      uint64_t key);

/* Starts to fetch what a search for the key will read. */
void site_table_prefetch(const struct site_table *table, const struct table_index *index,
                         uint64_t key);

/* Publishes a record that has been filled in. Returns it, or the one with its key that came first.
 * A record that finds no room is returned too, but cannot be found. */
void *site_table_insert(struct site_table *table, struct table_index *index, void *record);

/* Finds or adds a site. */
struct table_site *site_table_site(struct site_table *table, uint64_t id);

/* Puts a record whose first member is `previous` at the head of a list. */
void site_table_push(struct site_table *table, _Atomic table_ref *last, table_ref *previous);

/* For tests, while nothing writes to the table: the invariant that is broken, or null. */
const char *site_table_check(const struct site_table *table);
