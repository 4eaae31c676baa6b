/* The reader of a JIT's list, against its writer. An image here is only the range of its code. */
#include "race.h"

#include "runtime/debuginfo/debug_list.h"
#include "tests/runtime/debuginfo/seeded.h"
#include "unwind/jit/jit_list.h"

#include <sanitizer/tsan_interface.h>

enum {
    ITEMS = 500,
    METHOD_BYTES = 16,
    CHURNED_METHODS = 8,
};

static struct image {
    uintptr_t start, end;
} images[ITEMS];

static struct debug_entry *entries[ITEMS];
static struct debug_descriptor descriptor = DEBUG_DESCRIPTOR_INITIALIZER;

static void notify(void)
{
}

static struct debug_list written = {.descriptor = &descriptor, .notify = notify};
static struct jit_list known = {.descriptor = (uintptr_t)&descriptor};
static void (*between_words)(void) = notify;

void elf_tables_list_code(struct elf_tables *tables,
                          void (*visit)(void *context, uintptr_t start, uintptr_t end),
                          void *context)
{
    const struct image *image = (const void *)tables->image;
    visit(context, image->start, image->end);
}

void elf_tables_free(struct elf_tables *tables)
{
    free((void *)tables->image);
}

/* As a weak processor may: from any word on, and round. ThreadSanitizer must not see these loads,
 * which race by design. It knows no fences either, so it is told of debug_list_copy's. */
__attribute__((no_sanitize("thread"))) static void copy_out_of_order(char *to, const char *from,
                                                                     size_t size)
{
    static unsigned seed;
    size_t words = size / sizeof(uint64_t), first = (size_t)rand_r(&seed);
    if (size == sizeof(uint32_t))
        *(uint32_t *)to = *(const volatile uint32_t *)from;
    for (size_t i = 0; i < words; i++) {
        size_t word = (first + i) % words;
        ((uint64_t *)to)[word] = ((const volatile uint64_t *)from)[word];
        between_words();
    }
    for (size_t at = 0; at < size; at += sizeof(uint32_t))
        __tsan_acquire((void *)(from + at));
}

bool space_copy(void *to, uintptr_t from, size_t size)
{
    if (from - (uintptr_t)images < sizeof images)
        memcpy(to, (const void *)from, size);
    else
        copy_out_of_order(to, (const char *)from, size);
    return true;
}

static uintptr_t code_of(uint32_t method)
{
    return ((uintptr_t)method + 1) * METHOD_BYTES;
}

static void add(uint32_t method)
{
    images[method] = (struct image){code_of(method), code_of(method + 1)};
    entries[method] = debug_list_add(&written, &images[method], sizeof *images);
}

static void withdraw(uint32_t method)
{
    if (entries[method])
        debug_list_remove(&written, entries[method]);
    entries[method] = NULL;
}

/* Each odd method goes again soon, and its entry is used for the next. */
static void add_and_withdraw(uint32_t method)
{
    add(method);
    if (method % 2 == 0 && method > 0)
        withdraw(method - 1);
}

/* Readers take turns, as in the isolated library. The writer knows nothing of that lock. */
static bool is_found(uint32_t method)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const struct jit_entry *entry = jit_list_find(&known, code_of(method));
    bool is_right = entry && entry->image_address == (uintptr_t)&images[method];
    pthread_mutex_unlock(&lock);
    return is_right;
}

static bool find_unless_withdrawn(uint32_t method)
{
    return is_found(method) || method % 2;
}

static void an_entry_publishes_its_image(void **state)
{
    race_run(ITEMS, add_and_withdraw, find_unless_withdrawn);
    for (uint32_t method = 0; method < ITEMS; method++)
        withdraw(method);
}

/* Even methods move to a new entry, as in a packing. Odd ones come and go. */
static void change_now_and_then(void)
{
    for (unsigned changes = below(30) ? 0 : 1 + below(3); changes > 0; changes--) {
        uint32_t method = below(CHURNED_METHODS);
        struct debug_entry *old = entries[method];
        entries[method] = NULL;
        if (method % 2 == 0 || !old)
            add(method);
        if (old)
            debug_list_remove(&written, old);
    }
}

static void registered_code_is_found_though_copies_are_torn(void **state)
{
    for (uint32_t method = 0; method < CHURNED_METHODS; method++)
        add(method);
    between_words = change_now_and_then;
    for (long round = seeded_rounds(2000); round > 0; round--)
        assert_true(is_found(2 * below(CHURNED_METHODS / 2)));
    jit_list_clear(&known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_publishes_its_image),
        cmocka_unit_test(registered_code_is_found_though_copies_are_torn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
