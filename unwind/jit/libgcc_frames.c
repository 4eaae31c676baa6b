/* Finds the .eh_frame data that a JIT has given to __register_frame. */
#include "libgcc_frames.h"

#include "unwind/elf/section_contents.h"
#include "unwind/space/space.h"
#include "unwind/space/stack_reader.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    MOST_DATA_WORDS = 1024,
    MOST_OBJECTS = 1 << 20,
    DEEPEST_TREE = 16
};

/* One registered table. Up to GCC 12 these form two lists. */
struct object {
    uintptr_t lowest_pc; /* all ones until the table is first searched */
    uintptr_t text_base, data_base;
    uintptr_t table; /* once sorted, the address of a block that starts with the table's */
    uint32_t flags, unused;
    uintptr_t next;
};

enum {
    OBJECT_IS_SORTED = 1,
    OBJECT_IS_ARRAY = 2
};

/* From GCC 13 they hang in a B-tree by the code that they cover. */
enum {
    INNER_FANOUT = 15,
    LEAF_FANOUT = 10,
    NODE_INNER = 0,
    NODE_LEAF = 1
};

struct node {
    uintptr_t lock;
    uint32_t count, type;
    union {
        struct {
            uintptr_t last_key, child;
        } inner[INNER_FANOUT];
        struct {
            uintptr_t start, size, object;
        } leaf[LEAF_FANOUT];
    };
};

/* False unless the memory has an object's shape. In the copy, `table` is the table's own address,
 * sorted or not. */
static bool read_object(uintptr_t address, struct object *object)
{
    uint32_t length;
    return address >= MIN_PAGE_BYTES && address % sizeof address == 0 &&
           space_copy(object, address, sizeof *object) && object->lowest_pc && !object->text_base &&
           !object->data_base && !(object->flags & OBJECT_IS_ARRAY) &&
           (!(object->flags & OBJECT_IS_SORTED) ||
            space_copy(&object->table, object->table, sizeof object->table)) &&
           space_copy(&length, object->table, sizeof length) && length < LARGEST_SECTION;
}

static bool read_node(uintptr_t address, struct node *node)
{
    return address >= MIN_PAGE_BYTES && space_copy(node, address, sizeof *node) &&
           node->count > 0 && node->type <= NODE_LEAF &&
           node->count <= (node->type == NODE_LEAF ? LEAF_FANOUT : INNER_FANOUT);
}

/* The object that a tree holds for `address`, or 0. */
static uintptr_t search_tree(uintptr_t root, uintptr_t address)
{
    struct node node;
    for (int depth = 0; depth < DEEPEST_TREE && read_node(root, &node); depth++) {
        uint32_t slot = 0;
        if (node.type == NODE_LEAF) {
            while (slot < node.count && address - node.leaf[slot].start >= node.leaf[slot].size)
                slot++;
            return slot < node.count ? node.leaf[slot].object : 0;
        }
        while (slot + 1 < node.count && node.inner[slot].last_key < address)
            slot++;
        root = node.inner[slot].child;
    }
    return 0;
}

/* A table states no size: it runs to a zero length. It may begin with an entry whose CIE lies
 * before. */
static bool measure_table(uintptr_t start, uintptr_t *low, uintptr_t *high)
{
    struct stack_reader reader = {.page = (uint8_t[MIN_PAGE_BYTES]){0}};
    uintptr_t word;
    for (*low = *high = start; *high - *low < LARGEST_SECTION;) {
        /* The terminator can be a mapping's last four bytes, so the word before it is read too. */
        if (!stack_reader_read(&reader, *high, &word))
            return *high > start && stack_reader_read(&reader, *high - 4, &word) && !(word >> 32);
        uint32_t length = (uint32_t)word, back_to_cie = (uint32_t)(word >> 32);
        if (length == 0)
            return *high > start;
        if (back_to_cie < LARGEST_SECTION && *high + 4 - back_to_cie < *low)
            *low = *high + 4 - back_to_cie;
        *high += sizeof length + length;
    }
    return false;
}

static bool search_object(const struct object *object, uintptr_t address, struct fde *fde)
{
    static uint8_t *copy;
    uintptr_t low, high;
    if ((object->lowest_pc != UINTPTR_MAX && address < object->lowest_pc) ||
        !measure_table(object->table, &low, &high))
        return false;
    free(copy);
    if (!(copy = malloc(high - low)) || !space_copy(copy, low, high - low))
        return false;
    struct frame_table table = {.bytes = copy, .size = high - low, .address = low};
    frame_table_index(&table, object->table - low);
    enum lookup lookup = frame_table_find(&table, address, fde);
    frame_table_free_index(&table);
    return lookup == LOOKUP_FOUND;
}

/* Any word of libgcc's data may be the head of a list or the root of the tree. */
static size_t read_roots(uintptr_t data, size_t size, uintptr_t roots[MOST_DATA_WORDS])
{
    size_t count = size / sizeof *roots;
    if (count > MOST_DATA_WORDS || !space_copy(roots, data, count * sizeof *roots))
        return 0;
    return count;
}

/* Most words are zero, small numbers, or pointers within the data itself. */
static bool may_be_root(uintptr_t word, uintptr_t data, size_t size)
{
    return word >= MIN_PAGE_BYTES && word % sizeof word == 0 && word - data >= size;
}

bool libgcc_frames_find(uintptr_t data, size_t size, uintptr_t address, struct fde *fde)
{
    uintptr_t roots[MOST_DATA_WORDS];
    for (size_t i = 0, count = read_roots(data, size, roots); i < count; i++) {
        if (!may_be_root(roots[i], data, size))
            continue;
        struct object object;
        uintptr_t at = roots[i];
        for (size_t seen = 0; seen < MOST_OBJECTS && read_object(at, &object); seen++) {
            if (search_object(&object, address, fde))
                return true;
            at = object.next;
        }
        if (read_object(search_tree(roots[i], address), &object) &&
            search_object(&object, address, fde))
            return true;
    }
    return false;
}

/* An emptied tree keeps its root, as a leaf, and can fill again without a change to the data. */
static bool is_tree_root(uintptr_t address)
{
    struct node node;
    return space_copy(&node, address, offsetof(struct node, inner)) && node.lock % 4 == 0 &&
           node.count <= INNER_FANOUT &&
           (node.type == NODE_LEAF || (node.type == NODE_INNER && node.count > 0));
}

bool libgcc_frames_are_none(uintptr_t data, size_t size, uint64_t *hash)
{
    uintptr_t roots[MOST_DATA_WORDS];
    size_t count = read_roots(data, size, roots);
    for (size_t i = 0; i < count; i++) {
        struct object object;
        if (may_be_root(roots[i], data, size) &&
            (read_object(roots[i], &object) || is_tree_root(roots[i])))
            return false;
    }
    *hash = XXH3_64bits(roots, count * sizeof *roots);
    return true;
}
