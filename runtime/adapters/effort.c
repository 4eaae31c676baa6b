/* Counts injections per frame of an extension, and per extension. The counts belong to one process.
 * A lost update or a shared counter moves a major collection elsewhere, and does no other harm. */
#include "effort.h"

enum {
    KEY_COUNTERS = 1 << 16,
    EXTENSION_COUNTERS = 256,
    /* A small test gets a major collection at every chance, for a second or two. */
    THOROUGH_INJECTIONS = 64,
    /* How many injections one frame of an extension gets in callbacks, and how many repeats it gets
     * in a bundled extension. */
    USUAL_QUOTA = 16,
    /* One compaction shows every stale address that is kept at the time, so they can thin out: each
     * waits for a quarter more functions to have been called, or for twice as many calls. */
    COMPACTION_BACKOFF = 4,
    /* Outside a suspect extension, one new frame in so many gets a major collection. */
    OTHER_MAJOR_INTERVAL = 16,
};

struct extension_effort {
    uint32_t injections;
    uint32_t calls, functions, functions_due; /* at which compaction was possible */
};

static bool is_zero_or_power_of_two(uint32_t number)
{
    return (number & (number - 1)) == 0;
}

static bool is_zero_or_power_of_eight(uint32_t number)
{
    return number == 0 ||
           (number > 1 && is_zero_or_power_of_two(number) && __builtin_ctz(number) % 3 == 0);
}

static bool is_due_compaction(struct extension_effort *extension, bool is_new_key)
{
    bool is_due = is_zero_or_power_of_two(extension->calls++);
    if (is_new_key && extension->functions++ >= extension->functions_due) {
        extension->functions_due = extension->functions + extension->functions / COMPACTION_BACKOFF;
        is_due = true;
    }
    return is_due;
}

/* Takes the first hits, then ever fewer: of N, about USUAL_QUOTA * (1 + ln(N / USUAL_QUOTA)). */
static bool is_within_quota(uint32_t earlier)
{
    return earlier < USUAL_QUOTA || earlier % (earlier / USUAL_QUOTA + 1) == 0;
}

static unsigned plan_for_suspect(struct chance chance, uint32_t earlier, bool can_compact)
{
    static struct extension_effort extensions[EXTENSION_COUNTERS];
    struct extension_effort *extension = &extensions[chance.extension->index % EXTENSION_COUNTERS];
    unsigned collections = COLLECT_MINOR;
    if (extension->injections++ < THOROUGH_INJECTIONS || is_zero_or_power_of_eight(earlier))
        collections |= COLLECT_MAJOR;
    if (can_compact && is_due_compaction(extension, earlier == 0))
        collections |= COLLECT_COMPACT;
    return collections;
}

unsigned effort_plan(struct chance chance, bool is_suspect, bool can_compact)
{
    static uint32_t injections_by_key[KEY_COUNTERS];
    static uint32_t other_keys;

    uint64_t key = adapter_mix(adapter_mix(0, chance.extension_frame), chance.after_extension);
    uint32_t earlier = injections_by_key[key % KEY_COUNTERS]++;
    is_suspect |= chance.extension && chance.is_chosen;

    /* A callback can run a whole test suite, but the extension that waits for it stands still. */
    bool has_quota = chance.in_callback || (!is_suspect && !chance.is_chosen && chance.round > 0);
    if (has_quota && !is_within_quota(earlier))
        return 0;
    if (is_suspect)
        return plan_for_suspect(chance, earlier, can_compact);
    bool is_due = earlier == 0 && other_keys++ % OTHER_MAJOR_INTERVAL == 0;
    return is_due ? COLLECT_MINOR | COLLECT_MAJOR : COLLECT_MINOR;
}
