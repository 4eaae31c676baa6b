/* What a run learned: frames, sites and findings. docs/formats.md describes the stored form.
 *
 * Everything is interned or copied into the `struct results` and lives until results_free.
 * Strings hold users' bytes as they came; whoever prints one makes it safe. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    RESULTS_FORMAT = 1,
    /* Changes whenever the same stack would get another site id. */
    RESULTS_ID_SCHEME = 1,
};

enum result_frame_kind {
    RESULT_FRAME_NATIVE,
    RESULT_FRAME_JIT,
    RESULT_FRAME_MANAGED,
};

/* An unknown field is null or 0. A call that was inlined is a frame of its own: it comes just
 * before the frame it was inlined into, and has the same module and offset. */
struct result_frame {
    const char *function;
    const char *file;
    const char *module;
    const char *source; /* the line's text at the time of the run, if that was saved */
    uint64_t offset;
    uint32_t line;
    enum result_frame_kind kind;
    bool inlined;
    bool guessed;
    bool tail_call; /* the function has left no frame, so there is no line */
};

/* Indexes of frames, innermost first. */
struct result_stack {
    const uint32_t *frames;
    uint32_t depth;
};

/* What came of stressing a site, from best to worst. */
enum site_outcome {
    SITE_UNTESTED,
    SITE_PASSED,     /* the command ended as it does without stress */
    SITE_ERROR_EXIT, /* oom: it exited with an error, which is correct handling */
    SITE_ABORTED,    /* oom: it called abort */
    SITE_UNSTEADY,   /* it failed, but not on replay, or also without stress */
    SITE_SUPPRESSED, /* it failed, and a suppression matches the crash */
    SITE_FAILED,     /* it is part of a finding */
};

/* Why a site got no injection or, for the last two, not all that were due. */
enum site_omission {
    OMITTED_NOT,
    OMITTED_OUT_OF_SCOPE,
    OMITTED_OTHER_SHARD,
    OMITTED_SUPPRESSED,
    OMITTED_SEEN,
    OMITTED_THINNED,
    OMITTED_PAST_BUDGET,
    OMISSION_COUNT,
};

/* What is held at one site, or at all, in a run that has followed frees. */
struct result_holding {
    uint64_t live_bytes, live_blocks;
    uint64_t peak_bytes; /* when the largest process was at its largest */
    bool is_known;
};

static inline uint64_t count_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline void holding_add(struct result_holding *sum, struct result_holding more)
{
    sum->live_bytes = count_sum(sum->live_bytes, more.live_bytes);
    sum->live_blocks = count_sum(sum->live_blocks, more.live_blocks);
    sum->peak_bytes = count_sum(sum->peak_bytes, more.peak_bytes);
    sum->is_known |= more.is_known;
}

struct result_site {
    uint64_t id;
    uint64_t hits;
    uint64_t bytes;
    struct result_holding held;
    const char *end; /* why the walk stopped: shake_end_name() */
    struct result_stack stack;
    struct result_stack aborted_at; /* for SITE_ABORTED, if that is known */
    bool output_changed;            /* oom: the command exited 0, but printed something else */
    uint32_t injections;            /* how often it was stressed; 0 if it never was */
    enum site_outcome outcome;
    enum site_omission omission;
};

/* The action of an injection that fails an allocation. Any other names a kind of collection:
 * "major", "minor", "compacting". */
#define INJECTION_FAIL "fail"

struct result_injection {
    uint64_t site;
    uint64_t hit; /* counted from 1 */
    const char *action;
    const char *replay; /* oom: the command that replays this injection alone */
};

enum finding_kind {
    FINDING_CRASH,
    FINDING_HANG,
    FINDING_EXIT, /* another exit status, or other output */
    FINDING_USE,  /* a touch of memory that a forced collection had freed, and nothing worse */
    FINDING_RULE,
    FINDING_LEAK,
    FINDING_SANITIZER, /* oom: a sanitizer's report, without a crash or a hang */
    FINDING_OTHER,     /* from a later release */
};

struct result_test {
    const char *name; /* null if there is no test */
    const char *file;
    uint32_t line;
};

/* The object whose loss is proven to cause a finding. An unknown field is null or empty. */
struct result_lost {
    const char *type;
    const char *fate;                 /* "freed", "moved" or "visited" */
    uint32_t injection;               /* which of the finding's did that, counted from 1 */
    struct result_stack stack;        /* where it was made */
    struct result_stack used;         /* where it was touched afterwards */
    const char *holder;               /* the type or the variable that still pointed to it */
    struct result_stack holder_stack; /* where the holder's memory was allocated */
    const char *marker; /* the holder's function that reports references to the collector */
    const char *advice;
};

/* The blocks of one site that a failed allocation has left unreachable. */
struct result_leak {
    struct result_stack stack;
    uint64_t bytes, blocks;
};

/* Under gc the failure needs all the injections together. Under oom each suffices by itself, and
 * they share a finding because they have one cause. */
struct result_finding {
    enum finding_kind kind;
    const char *other_kind; /* the name of FINDING_OTHER */
    int signal;             /* of a crash */
    int status;             /* of FINDING_EXIT */
    bool output_changed;    /* of FINDING_EXIT: the status was the usual one */
    const struct result_injection *injections;
    uint32_t injection_count;
    struct result_stack stack;   /* of the crash, touch, breach, leak or report; may be empty */
    struct result_stack touched; /* of a touch of freed memory that is neither that nor `lost`'s */
    const struct result_lost *lost;       /* or null */
    const char *rule, *function, *advice; /* of FINDING_RULE */
    const char *output;                   /* the command's last lines, or null */
    const char *report;                   /* a sanitizer's, or null */
    const struct result_leak *leaks;      /* of FINDING_LEAK; the first has its `stack` */
    uint32_t leak_count;
    uint64_t leaked_bytes; /* with the blocks that only those point to */
    const char *dump;      /* a hang's thread dump as text, or null */
    const char *replay;
    const char *source_replay; /* one that outlives a rebuild, or null */
    struct result_test test;
};

/* From least to most. */
enum entry_state {
    ENTRY_UNREACHED = 1,
    ENTRY_REACHED, /* but no collection ran inside it */
    ENTRY_STRESSED,
};

/* One of the user's. */
struct result_extension {
    const char *module;
    bool is_stressed;
    GTree *entries; /* from the names of its entry points to their enum entry_state */
};

struct result_verdict {
    int exit;
    const char *reason; /* null if none is recorded */
};

/* The reasons of a run that exits 0. */
#define VERDICT_CLEAN "no findings"
#define VERDICT_PAST_BUDGET "no findings, but the budget ran out before all sites were stressed"
#define VERDICT_UNSTEADY "no findings, but a failure under stress did not repeat"

/* One start of stackshake. Both lists end with a null. */
struct result_run {
    const char *mode;
    char *const *flags; /* stackshake's own; null if they are unknown */
    char *const *command;
    struct result_verdict verdict;
};

/* Where a report gets the lines that it quotes. */
enum result_sources {
    SOURCES_UNSAVED, /* an earlier release saved none, so there are only today's files */
    SOURCES_SAVED,   /* in the frames */
    SOURCES_AT_HAND, /* in the files, since the run has just been made */
};

struct results {
    const char *mode;    /* "gc", "oom" or "sites"; "mixed" after merging different ones */
    GPtrArray *commands; /* of null-terminated char **; several only after merging */
    GArray *runs;        /* of struct result_run; likewise */
    enum result_sources sources;
    uint32_t id_scheme;
    uint64_t allocations;
    uint64_t injections;
    struct result_holding held;
    bool is_growth;    /* each count is an increase from one run to another */
    GPtrArray *unseen; /* of sentences that say what could not be observed */
    GArray *frames;    /* of struct result_frame */
    GArray *sites;     /* of struct result_site */
    GArray *findings;  /* of struct result_finding */
    struct result_verdict verdict;
    GPtrArray *extensions; /* of struct result_extension */
    GArray *sensitive;     /* of struct result_test: those that watch the collector */
    struct results_store *store;
};

/* `command` may be null. */
struct results *results_new(const char *mode, char *const *command);
void results_free(struct results *results);

/* For results of a run that this process is making. `flags` may be null. */
struct results *results_of_new_run(const char *mode, char *const *flags, char *const *command);

/* Copies the run, unless the same is known already. */
void results_add_run(struct results *results, struct result_run run);

/* Returns the one copy of `text`, or null for null. */
const char *results_intern(struct results *results, const char *text);

/* Adds the sentence, unless it is known already. */
void results_add_unseen(struct results *results, const char *text);

/* Returns the index of the frame, adding it if it is new. It hashes the frame's strings, so a
 * caller with millions of frames remembers the index for each pc. */
uint32_t results_add_frame(struct results *results, const struct result_frame *frame);

/* Copies the site and its stack. If the id is known already, returns that site unchanged.
 * The pointer, like that of results_find_site, is good until the next site is added. */
struct result_site *results_add_site(struct results *results, const struct result_site *site);
struct result_site *results_find_site(const struct results *results, uint64_t id);

/* Copies the finding and all it points to, and marks its sites SITE_FAILED, so add those first.
 * A finding that is known already is dropped: one with the same sites, the same lost object, or the
 * same rule and function. One of oom joins another with the same cause. */
void results_add_finding(struct results *results, const struct result_finding *finding);

/* As results_add_finding, but the finding always stays one of its own. */
void results_append_finding(struct results *results, const struct result_finding *finding);

/* Raises an entry point's state, adding it and its extension if need be. `function` may be null. */
void results_note_entry(struct results *results, const char *module, const char *function,
                        enum entry_state state);

/* The names of the entry points in this state, sorted. */
GPtrArray *results_entries(const struct result_extension *extension, enum entry_state state);
void results_extension_free(struct result_extension *extension);

struct result_test results_copy_test(struct results *results, struct result_test test);

/* Returns whether it is new. */
bool results_add_sensitive(struct results *results, struct result_test test);

/* Completes the verdict. A reason that is set already stays, unless findings or a signal tell more.
 */
void results_conclude(struct results *results, int exit);

static inline bool results_are_inconclusive(const struct results *results)
{
    return results->verdict.reason && results->verdict.exit > 1;
}

static inline bool results_only_count(const struct results *results)
{
    return g_str_equal(results->mode, "sites");
}

/* Memory that lives as long as the results, aligned for any of the structures here. */
void *results_allocate(struct results *results, size_t size);
struct result_stack results_copy_stack(struct results *results, struct result_stack stack);

/* The names that results files use. Each list ends with a null. */
extern const char *const result_frame_kind_names[];
extern const char *const site_outcome_names[];
extern const char *const site_omission_names[];
extern const char *const finding_kind_names[];

const char *finding_kind_name(const struct result_finding *finding);

/* Whether the finding comes from failed allocations, and not from collections. */
bool finding_is_oom(const struct result_finding *finding);

/* The frame to blame in a stack: the innermost one outside the C and C++ libraries, else the
 * innermost of all. Returns its position. */
uint32_t results_own_frame(const struct results *results, struct result_stack stack);

/* The frame that tells a reader most, or null for an empty stack: as results_own_frame, but one
 * with a source file beats the insides of a runtime or a stripped library. */
const struct result_frame *results_telling_frame(const struct results *results,
                                                 struct result_stack stack);

/* Whether the frame lies in a runtime's own library or executable. */
bool results_frame_is_runtimes(const struct result_frame *frame);

bool results_frame_is_sanitizers(const struct result_frame *frame);

/* Whether it is a line of a script, or native code that is neither a runtime's nor the C library's.
 */
bool results_frame_is_users(const struct result_frame *frame);

/* Whether it is also outside the libraries and packages that are installed. */
bool results_frame_is_own(const struct result_frame *frame);

/* Whether it is results_frame_is_own or in an extension under test, and no boilerplate. */
bool results_frame_is_maintained(const struct results *results, const struct result_frame *frame);

/* Whether it was compiled into its module from a system's or a runtime's headers, or starts it. */
bool results_frame_is_boilerplate(const struct result_frame *frame);

/* The frame that an allocation is listed under: the innermost one that the user maintains, else
 * the innermost of those that tell most. `claims` saves judging a frame twice: it has a byte for
 * each frame of the results, and starts zeroed. */
const struct result_frame *results_charged_frame(const struct results *results,
                                                 struct result_stack stack, uint8_t *claims);

/* Whether two stacks have the same results_own_frame. */
bool results_same_location(const struct results *results, struct result_stack a,
                           struct result_stack b);

/* How many outer frames two stacks have in common, going by lines where those are known. */
uint32_t results_shared_frames(const struct results *results, struct result_stack a,
                               struct result_stack b);

/* A leak's stack from where it parts from that of the failed allocation: in the function that
 * should have freed the block. Allocators' wrappers lie inside that, and its callers outside. */
struct result_stack results_leak_owner(const struct results *results,
                                       const struct result_finding *finding);

/* Whether two stacks end in the same lines of the user's code, whoever called those. */
bool results_same_origin(const struct results *results, struct result_stack a,
                         struct result_stack b);

static inline const struct result_frame *results_frame(const struct results *results,
                                                       uint32_t index)
{
    return &g_array_index(results->frames, struct result_frame, index);
}

static inline struct result_site *results_site(const struct results *results, size_t index)
{
    return &g_array_index(results->sites, struct result_site, index);
}

static inline struct result_finding *results_finding(const struct results *results, size_t index)
{
    return &g_array_index(results->findings, struct result_finding, index);
}

/* Adds what `other` learned. Stress runs of one command (its shards, or a resumed run) have
 * counted the same allocations, so the higher count is kept; all other counts add up. */
void results_merge(struct results *results, const struct results *other);

/* The part of that which is not about sites and findings. It comes last. */
void results_merge_coverage(struct results *results, const struct results *other);

/* As output_file_save: never damages an existing file, and says why it failed. */
bool results_save(const struct results *results, const char *path);
void results_write_json(const struct results *results, FILE *stream);

/* Sites that are asked for once each, in order. A stack need only last until the next call, and
 * a call may add frames to the results. */
struct site_source {
    guint count;
    struct result_site (*get)(void *context, guint index);
    void *context;
};

/* As results_save, with these sites in place of the results' own. */
bool results_save_with_sites(const struct results *results, struct site_source sites,
                             const char *path);

/* Returns null after saying what is wrong with the file. */
struct results *results_load(const char *path);
/* The same for text in memory; the caller frees `*problem` with g_free. */
struct results *results_parse(const char *text, size_t size, char **problem);
