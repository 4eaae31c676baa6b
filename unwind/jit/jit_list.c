/* Reads one list of the GDB JIT interface. */
#include "jit_list.h"

#include "debug_descriptor.h"
#include "unwind/base/array.h"
#include "unwind/elf/section_contents.h"
#include "unwind/modules/module.h"

#include <xxhash.h>

enum {
    MOST_ENTRIES = 1 << 24,
    MOST_RETRIES = 16,      /* of a scan that a change of the list has cut short */
    MOST_CHASES = 64,       /* of code that a busy JIT keeps moving from entry to entry */
    HASHED_END = 16 * 1024, /* of an image: its two ends hold the headers, with the addresses */
};

struct code_range {
    struct range range;
    struct code_range *next;
};

static bool read_descriptor(struct jit_list *list, struct debug_descriptor *raw)
{
    if (!debug_descriptor_read(list->descriptor, raw))
        return false;
    list->has_seqlocks = debug_descriptor_has_seqlocks(raw);
    return true;
}

/* With seqlocks, it fails unless the entry was registered. If that ends during the copy, the other
 * members may be newer than the seqlock. Any `next` still leads on to the older entries, and `load`
 * reads the entry again before it trusts an image. */
static bool read_entry(const struct jit_list *list, uintptr_t address, struct debug_entry *raw)
{
    *raw = (struct debug_entry){.previous = NULL};
    if (!list->has_seqlocks)
        return debug_list_copy(raw, address, PLAIN_ENTRY_SIZE);
    uint32_t before;
    return debug_list_copy(&before, address + offsetof(struct debug_entry, seqlock),
                           sizeof before) &&
           debug_list_copy(raw, address, sizeof *raw) && before == raw->seqlock && before % 2 == 0;
}

/* Without a seqlock, only the contents tell an entry from a later one in the same memory. */
static uint64_t hash_image(const struct jit_list *list, const struct debug_entry *raw)
{
    static uint8_t ends[2 * HASHED_END];
    if (list->has_seqlocks)
        return 0;
    uintptr_t start = (uintptr_t)raw->file, end = start + raw->file_size;
    size_t size = raw->file_size < sizeof ends ? raw->file_size : sizeof ends;
    size_t tail = size > HASHED_END ? size - HASHED_END : 0;
    if (!space_copy(ends, start, size - tail) ||
        (tail && !space_copy(ends + HASHED_END, end - tail, tail)))
        return 0;
    return XXH3_64bits(ends, size);
}

static bool is_same(const struct jit_list *list, const struct jit_entry *entry,
                    const struct debug_entry *raw)
{
    return raw->seqlock == entry->seqlock && (uintptr_t)raw->file == entry->image_address &&
           raw->file_size == entry->tables.image_size && hash_image(list, raw) == entry->image_hash;
}

/* May be false for a registered entry, if its JIT keeps no back links. A whole scan tells. */
static bool is_registered(const struct jit_list *list, const struct jit_entry *entry)
{
    struct debug_entry raw;
    if (!read_entry(list, entry->home.start, &raw) || !is_same(list, entry, &raw))
        return false;
    uintptr_t link = raw.previous ? (uintptr_t)raw.previous + offsetof(struct debug_entry, next)
                                  : list->descriptor + offsetof(struct debug_descriptor, first);
    uintptr_t target;
    return list->has_seqlocks ||
           (debug_list_copy(&target, link, sizeof target) && target == entry->home.start);
}

static void drop(struct jit_list *list, struct jit_entry *entry)
{
    for (struct code_range *code; (code = entry->code); free(code)) {
        entry->code = code->next;
        if (range_map_find(&list->code, code->range.start, code->range.end) == &code->range)
            range_map_remove(&list->code, &code->range);
    }
    range_map_remove(&list->entries, &entry->home);
    list->has_hidden_code |= entry->hides_another;
    list->count--;
    elf_tables_free(&entry->tables);
    free(entry);
}

struct loading {
    struct jit_list *list;
    struct jit_entry *entry;
};

/* Where two entries describe the same code, the newer one counts. */
static void add_code(void *context, uintptr_t start, uintptr_t end)
{
    struct jit_list *list = ((struct loading *)context)->list;
    struct jit_entry *entry = ((struct loading *)context)->entry;
    for (struct range *old; (old = range_map_find(&list->code, start, end));) {
        if (old->value == entry && old->start <= start && end <= old->end)
            return;
        if (old->value == entry) {
            start = old->start < start ? old->start : start;
            end = old->end > end ? old->end : end;
        } else if (!is_registered(list, old->value) && list->has_seqlocks) {
            drop(list, old->value);
            continue;
        } else {
            entry->hides_another = true;
        }
        range_map_remove(&list->code, old);
    }
    struct code_range *code = malloc(sizeof *code);
    if (!code)
        return;
    *code = (struct code_range){{start, end, entry}, entry->code};
    entry->code = code;
    range_map_add(&list->code, &code->range);
}

/* Origins lie above the modules' indexes, also once they have wrapped around. */
static uint32_t new_origin(void)
{
    static uint32_t last = MODULE_LIMIT;
    last = last == UINT32_MAX ? MODULE_LIMIT + 1 : last + 1;
    return last;
}

/* Copies the entry at `address`. One with a useless image is kept too, so as not to be read again.
 * Returns false if it has changed meanwhile. */
static bool load(struct jit_list *list, uintptr_t address, uint32_t seqlock)
{
    struct debug_entry raw, again;
    struct jit_entry *entry = calloc(1, sizeof *entry);
    if (!entry || !read_entry(list, address, &raw) || raw.seqlock != seqlock) {
        free(entry);
        return false;
    }
    *entry = (struct jit_entry){.origin = new_origin(),
                                .tables.image_size = raw.file_size,
                                .home = {address, address + 1, entry},
                                .image_address = (uintptr_t)raw.file,
                                .seqlock = raw.seqlock,
                                .image_hash = hash_image(list, &raw),
                                .last_scan = list->scans};
    void *image = raw.file_size - 1 < LARGEST_SECTION ? malloc(raw.file_size) : NULL;
    bool is_readable = image && space_copy(image, entry->image_address, raw.file_size);
    if (!read_entry(list, address, &again) || !is_same(list, entry, &again) ||
        !range_map_add(&list->entries, &entry->home)) {
        free(image);
        free(entry);
        return false;
    }
    list->count++;
    if (is_readable) {
        entry->tables.image = image;
        elf_tables_list_code(&entry->tables, add_code, &(struct loading){list, entry});
    } else {
        free(image);
    }
    return true;
}

static struct jit_entry *known_entry(const struct jit_list *list, uintptr_t address)
{
    const struct range *found = range_map_find(&list->entries, address, address + 1);
    return found ? found->value : NULL;
}

struct sighting {
    uintptr_t address;
    uint32_t seqlock;
};

/* With seqlocks, an entry that has gone since the walk saw it leaves no gap in what is known. */
static bool load_unless_gone(struct jit_list *list, struct sighting seen)
{
    struct debug_entry raw;
    return known_entry(list, seen.address) || load(list, seen.address, seen.seqlock) ||
           (list->has_seqlocks &&
            (!read_entry(list, seen.address, &raw) || raw.seqlock != seen.seqlock));
}

/* Walks from the head, and loads the new entries, oldest first. Unless it is to be whole, it stops
 * at the first known one. Returns false if the list changed under it. */
static bool scan(struct jit_list *list, uintptr_t first, bool whole)
{
    struct sighting *fresh = NULL;
    uintptr_t lap_start = 0;
    size_t count = 0, steps = 0;
    bool is_sound = true;
    struct debug_entry raw;
    list->scans++;
    for (uintptr_t address = first; address && address != lap_start;
         address = (uintptr_t)raw.next) {
        is_sound = address < UINTPTR_MAX && read_entry(list, address, &raw);
        if (!is_sound || ++steps > MOST_ENTRIES)
            break;
        /* Brent's method: in a circular list, the walk comes back to this. */
        if ((steps & (steps - 1)) == 0)
            lap_start = address;
        /* The walk also comes back after an entry that was reused at the head of the list, and has
         * then missed the rest. */
        if (list->has_seqlocks && (uintptr_t)raw.next == lap_start) {
            is_sound = false;
            break;
        }
        struct jit_entry *known = known_entry(list, address);
        if (known && is_same(list, known, &raw)) {
            known->last_scan = list->scans;
            if (!whole)
                break;
            continue;
        }
        if (known)
            drop(list, known);
        is_sound = ARRAY_APPEND(fresh, count, ((struct sighting){address, raw.seqlock}));
        if (!is_sound)
            break;
    }
    while (count-- > 0)
        is_sound &= load_unless_gone(list, fresh[count]);
    free(fresh);
    return is_sound;
}

/* Drops the entries from `start` to `end` that the last scan did not meet. */
static void drop_unseen(struct jit_list *list, uintptr_t start, uintptr_t end)
{
    for (struct range *found;
         start < end && (found = range_map_find(&list->entries, start, end));) {
        struct jit_entry *entry = found->value;
        uintptr_t middle = found->start;
        drop_unseen(list, start, middle);
        start = middle + 1;
        if (entry->last_scan != list->scans)
            drop(list, entry);
    }
}

void jit_list_clear(struct jit_list *list)
{
    list->scans++;
    drop_unseen(list, 0, UINTPTR_MAX);
    *list = (struct jit_list){.descriptor = list->descriptor};
}

static uint64_t state_of(const struct debug_descriptor *raw)
{
    return XXH3_64bits(raw, PLAIN_DESCRIPTOR_SIZE);
}

static void catch_up(struct jit_list *list, bool whole)
{
    if (list->has_hidden_code)
        jit_list_clear(list);
    /* Entries that are gone but never looked up are swept out as the list doubles. */
    whole |= !list->knows_older_entries || list->count > 2 * list->count_after_sweep;
    struct debug_descriptor raw;
    for (int tries = 0; tries < MOST_RETRIES && read_descriptor(list, &raw); tries++) {
        list->knows_older_entries = scan(list, (uintptr_t)raw.first, whole);
        if (list->knows_older_entries && whole) {
            drop_unseen(list, 0, UINTPTR_MAX);
            list->count_after_sweep = list->count;
            list->swept_state = state_of(&raw);
        }
        if (list->knows_older_entries)
            return;
        whole = true;
    }
}

static struct jit_entry *entry_at(const struct jit_list *list, uintptr_t address)
{
    const struct range *found = range_map_find(&list->code, address, address + 1);
    return found ? found->value : NULL;
}

static struct jit_entry *find_once(struct jit_list *list, uintptr_t address)
{
    struct debug_descriptor raw;
    if (!read_descriptor(list, &raw) || !raw.first) {
        jit_list_clear(list);
        return NULL;
    }
    /* Even a hit has to wait for this: a JIT may describe new code without retracting the old. */
    uint64_t earlier_scans = list->scans;
    catch_up(list, false);
    struct jit_entry *entry = entry_at(list, address);
    /* An entry that these scans met was registered while the code was on the stack, which is
     * enough. */
    bool was_met = entry && list->has_seqlocks && entry->last_scan > earlier_scans;
    if (was_met || (entry && is_registered(list, entry)))
        return entry;

    if (entry && list->has_seqlocks) {
        drop(list, entry);
        if (!list->has_hidden_code)
            return NULL;
    } else if (!entry && (list->has_seqlocks || state_of(&raw) == list->swept_state)) {
        return NULL;
    }
    /* A plain list can change anywhere. */
    catch_up(list, true);
    if (list->has_hidden_code)
        catch_up(list, true);
    entry = entry_at(list, address);
    return entry && (entry->last_scan == list->scans || is_registered(list, entry)) ? entry : NULL;
}

/* Moves with every change of a list that has seqlocks. */
static uint32_t read_change_count(const struct jit_list *list)
{
    struct debug_descriptor raw;
    return debug_descriptor_read(list->descriptor, &raw) ? raw.seqlock : 0;
}

/* A JIT that repacks moves code to a new entry and retracts the old one, so a miss counts only if
 * the list stood still meanwhile. */
struct jit_entry *jit_list_find(struct jit_list *list, uintptr_t address)
{
    struct jit_entry *entry = find_once(list, address);
    for (int tries = 0; !entry && list->has_seqlocks && tries < MOST_CHASES; tries++) {
        uint32_t before = read_change_count(list);
        entry = find_once(list, address);
        if (read_change_count(list) == before)
            break;
    }
    return entry;
}
