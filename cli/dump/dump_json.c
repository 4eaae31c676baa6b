/* A dump as JSON. */
#include "dump_json.h"

#include "agent/dump/stacks/lock_wait.h"
#include "agent/shared/snapshot_print.h"
#include "cli/results/json_text.h"

struct writer {
    const struct snapshot *snapshot;
    struct results *frames;
    GHashTable *indexes; /* from a frame's reference to its JSON index */
    json_t *build_ids;   /* by a module's path */
};

static const char *text_or_null(const struct snapshot *snapshot, snapshot_ref ref)
{
    return ref ? snapshot_text(snapshot, ref) : NULL;
}

struct result_frame dump_json_frame(const struct snapshot *snapshot, snapshot_ref ref)
{
    struct snapshot_frame frame = snapshot_frame(snapshot, ref);
    enum result_frame_kind kind = frame.flags & FRAME_MANAGED     ? RESULT_FRAME_MANAGED
                                  : frame.flags & FRAME_GENERATED ? RESULT_FRAME_JIT
                                                                  : RESULT_FRAME_NATIVE;
    return (struct result_frame){
        .kind = kind,
        .function = text_or_null(snapshot, frame.function),
        .file = text_or_null(snapshot, frame.file),
        .line = frame.line,
        .module = text_or_null(snapshot, snapshot_module(snapshot, frame.module).path),
        .offset = kind == RESULT_FRAME_NATIVE ? frame.address : 0,
        .inlined = frame.flags & FRAME_INLINED,
        .guessed = frame.flags & FRAME_GUESSED,
    };
}

static void note_build_id(const struct writer *writer, snapshot_ref frame)
{
    const struct snapshot *snapshot = writer->snapshot;
    struct snapshot_module module =
        snapshot_module(snapshot, snapshot_frame(snapshot, frame).module);
    json_t *path = text_json(snapshot_text(snapshot, module.path));
    struct buffer digits = {0};
    snapshot_print_build_id(&module.file, &digits);
    if (digits.size)
        json_object_set_new(writer->build_ids, json_string_value(path), json_string(digits.bytes));
    buffer_free(&digits);
    json_decref(path);
}

static json_t *stack_value(const struct writer *writer, snapshot_ref list)
{
    size_t depth;
    const snapshot_ref *frames = snapshot_frames(writer->snapshot, list, &depth);
    json_t *stack = json_array();
    for (size_t i = 0; i < depth; i++) {
        if (snapshot_frame(writer->snapshot, frames[i]).flags & FRAME_HIDDEN)
            continue;
        json_t *index = g_hash_table_lookup(writer->indexes, GUINT_TO_POINTER(frames[i]));
        if (!index) {
            struct result_frame frame = dump_json_frame(writer->snapshot, frames[i]);
            index = json_integer(results_add_frame(writer->frames, &frame));
            g_hash_table_insert(writer->indexes, GUINT_TO_POINTER(frames[i]), index);
            note_build_id(writer, frames[i]);
        }
        json_array_append(stack, index);
    }
    return stack;
}

/* json_object_set_new leaves out a key whose value is null. */
static void set_text(const struct writer *writer, json_t *object, const char *key, snapshot_ref ref)
{
    json_object_set_new(object, key, text_json(text_or_null(writer->snapshot, ref)));
}

static json_t *without_article(const char *words)
{
    const char *space = strchr(words, ' ');
    return space ? text_json(space + 1) : NULL;
}

static void set_wait(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                     const struct snapshot_stack *stack, json_t *object)
{
    const char *kind = snapshot_text(snapshot, stack->lock_kind);
    const struct snapshot_thread *owner = snapshot_awaited(snapshot, thread);
    json_t *lock = json_pack("{sI}", "address", (json_int_t)stack->lock);
    if (owner || stack->owner)
        json_object_set_new(lock, "owner", json_integer(owner ? owner->tid : stack->owner));
    if (strcmp(kind, lock_wait_pthread_kind) == 0)
        json_object_set_new(object, "mutex", json_copy(lock));
    json_object_set_new(lock, "kind", without_article(kind));
    json_object_set_new(object, "lock", lock);
}

static json_t *thread_value(const struct writer *writer, const struct snapshot_thread *thread)
{
    struct snapshot_stack stack = snapshot_stack(writer->snapshot, thread->stack);
    json_t *object = json_pack("{si so so so}", "tid", thread->tid, "name",
                               text_json(snapshot_text(writer->snapshot, thread->name)), "state",
                               text_json((char[]){(char)thread->state, '\0'}), "stack",
                               stack_value(writer, stack.frames));
    set_text(writer, object, "end", stack.end);
    set_text(writer, object, "problem", stack.obstacle);
    set_text(writer, object, "managed_name", thread->managed_name);
    json_object_set_new(object, "holds",
                        without_article(snapshot_text(writer->snapshot, stack.global_lock)));
    if (stack.lock_kind)
        set_wait(writer->snapshot, thread, &stack, object);
    if (thread->deadlock)
        json_object_set_new(object, "deadlock", json_true());
    return object;
}

char *dump_json(const struct snapshot *snapshot)
{
    g_autoptr(GHashTable) indexes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    struct writer writer = {snapshot, results_new("dump", NULL), indexes, json_object()};
    json_t *threads = json_array();
    for (size_t i = 0; i < snapshot_thread_count(snapshot); i++)
        json_array_append_new(threads, thread_value(&writer, &snapshot_threads(snapshot)[i]));

    GString *text = g_string_new(NULL);
    json_text_value(text, "{\"pid\":", json_integer(snapshot->header.pid));
    json_text_syntax(text, ",\"frames\":[");
    for (guint i = 0; i < writer.frames->frames->len; i++) {
        json_text_syntax(text, i > 0 ? "," : "");
        json_text_frame(text, results_frame(writer.frames, i));
    }
    json_text_value(text, "],\"threads\":", threads);
    json_text_value(text, ",\"build_ids\":", writer.build_ids);
    json_text_string(text, ",\"command\":", text_or_null(snapshot, snapshot->header.command_line));
    json_text_string(text, ",\"problem\":", text_or_null(snapshot, snapshot->header.remark));
    results_free(writer.frames);
    return g_string_free(g_string_append_c(text, '}'), FALSE);
}
