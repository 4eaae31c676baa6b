/* The collector takes one off an object's count for each reference that a tp_traverse reports. If
 * they report more than there are, a reference from outside is cancelled, and a live object
 * cleared.
 *
 * This counts the reports from the containers near a new object, which are only a part of all. It
 * does so between two bytecodes with no extension on the stack, when nothing is half built. */
#include "python_objects.h"
#include "python_rules.h"
#include "runtime/adapters/objects.h"

enum {
    MAX_BLOCKS = 32,
    MAX_NODES = 64,
    MAX_REPORTS = 512,
};

/* The latest blocks. A block may have been freed since, or hold another object. */
struct block_ring {
    uintptr_t blocks[MAX_BLOCKS];
    size_t count;
};

/* The main interpreter's GIL guards these. */
static struct block_ring samples, checked;
static bool is_scheduled;

struct node {
    struct python_object *object;
    uint32_t reports;
    const struct python_object *reporter; /* the last of an extension's containers to report it */
    bool is_reported_twice;               /* by that one */
    bool has_rivals;                      /* other tp_traverse functions of extensions report it */
};

struct census {
    struct node nodes[MAX_NODES];
    size_t node_count, reports;
    const struct python_object *reporter; /* null for a container of Python's own */
};

static void credit(struct node *node, const struct python_object *reporter)
{
    if (!reporter || node->is_reported_twice)
        return;
    node->is_reported_twice = node->reporter == reporter;
    node->has_rivals |= node->reporter && python_extension_traverse(node->reporter->type) !=
                                              python_extension_traverse(reporter->type);
    node->reporter = reporter;
}

static int count_report(struct python_object *object, void *context)
{
    struct census *census = context;
    struct node *node = census->nodes, *end = node + census->node_count;
    while (node < end && node->object != object)
        node++;
    if (node == end && census->node_count < MAX_NODES && python_object_is_tracked(object))
        census->nodes[census->node_count++] = (struct node){.object = object};
    if (node < census->nodes + census->node_count) {
        node->reports++;
        credit(node, census->reporter);
    }
    return ++census->reports >= MAX_REPORTS;
}

static void blame(const struct call *call, const struct node *node)
{
    if (node->reports <= node->object->references || !node->reporter ||
        (node->has_rivals && !node->is_reported_twice))
        return;
    const struct python_type *type = node->reporter->type;
    uintptr_t function = python_extension_traverse(type);
    const struct module *module = module_at(function);
    if (module && rules_apply_to(module))
        rule_broken(&python_adapter, call, (struct breach){"traverse-count", function, type->name});
}

/* Returns whether the block holds an extension's container. */
static bool check(const struct call *call, uintptr_t block)
{
    struct python_object *start = python_object_in(block);
    if (!start || !start->references || !python_object_is_tracked(start) ||
        !python_extension_traverse(start->type))
        return false;
    rule_check_begins();
    struct census census = {.nodes = {{.object = start}}, .node_count = 1};
    for (size_t i = 0; i < census.node_count && census.reports < MAX_REPORTS; i++) {
        struct python_object *object = census.nodes[i].object;
        census.reporter = python_extension_traverse(object->type) ? object : NULL;
        if (census.reporter ||
            object->type->flags & (PYTHON_IS_LIST | PYTHON_IS_TUPLE | PYTHON_IS_DICT))
            object->type->traverse(object, count_report, &census);
    }
    for (size_t i = 0; i < census.node_count; i++)
        blame(call, &census.nodes[i]);
    return true;
}

static void add(struct block_ring *ring, uintptr_t block)
{
    ring->blocks[ring->count++ % MAX_BLOCKS] = block;
}

/* One of the earlier objects is checked again, since it may have changed. */
static int check_samples(void *unused)
{
    static size_t turn;
    (void)unused;
    is_scheduled = false;
    if (call_is_in_extension(THIS_CALL()))
        return 0;
    if (checked.count)
        check(THIS_CALL(), checked.blocks[turn++ % checked.count % MAX_BLOCKS]);
    for (size_t i = 0; i < samples.count && i < MAX_BLOCKS; i++)
        if (check(THIS_CALL(), samples.blocks[i]))
            add(&checked, samples.blocks[i]);
    samples.count = 0;
    return 0;
}

void python_rules_sample(uintptr_t block)
{
    if (!rules_are_checked() || !python_runs_main_interpreter())
        return;
    add(&samples, block);
    if (!is_scheduled)
        is_scheduled =
            python.add_pending_call(python.main_interpreter(), check_samples, NULL, 0) == 0;
}
