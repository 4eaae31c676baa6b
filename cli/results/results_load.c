/* Reads a results file. Unknown keys are ignored; a known one of the wrong type is an error. */
#include "results.h"

#include "cli/base/message.h"
#include "json_outline.h"
#include "safe_text.h"
#include "site_id.h"
#include "text_file.h"

#include <string.h>

/* The getters below note a problem and return a harmless value, so callers check once. */
struct loader {
    struct json_reader reader;
    struct results *results;
    GArray *frame_indexes; /* in the results, for each frame of the file */
    GArray *stack;         /* the last one read */
    const char *list;      /* the list that is being read, and the place in it, for messages */
    size_t index;
};

static void refuse(struct loader *loader, const char *key, const char *expected)
{
    if (loader->list)
        json_reader_fail(&loader->reader, "\"%s\" in %s[%zu] must be %s", key, loader->list,
                         loader->index, expected);
    else
        json_reader_fail(&loader->reader, "\"%s\" must be %s", key, expected);
}

static json_t *get(struct loader *loader, json_t *object, const char *key, json_type type,
                   const char *expected)
{
    json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value) || (type == JSON_TRUE && json_is_false(value)))
        return NULL;
    if (json_typeof(value) == type)
        return value;
    refuse(loader, key, expected);
    return NULL;
}

static const char *get_text(struct loader *loader, json_t *object, const char *key)
{
    return json_string_value(get(loader, object, key, JSON_STRING, "a string"));
}

static bool get_flag(struct loader *loader, json_t *object, const char *key)
{
    return get(loader, object, key, JSON_TRUE, "true or false");
}

static json_t *get_list(struct loader *loader, json_t *object, const char *key)
{
    return get(loader, object, key, JSON_ARRAY, "a list");
}

static uint64_t get_number(struct loader *loader, json_t *object, const char *key, json_int_t max)
{
    json_int_t number = json_integer_value(get(loader, object, key, JSON_INTEGER, "an integer"));
    if (number >= 0 && number <= max)
        return (uint64_t)number;
    refuse(loader, key, number < 0 ? "0 or more" : "smaller");
    return 0;
}

/* An absent key stands for the first name. */
static unsigned get_choice(struct loader *loader, json_t *object, const char *key,
                           const char *const *names)
{
    const char *name = get_text(loader, object, key);
    if (!name)
        return 0;
    for (unsigned i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    g_autofree char *expected = g_strconcat("one of ", list, NULL);
    refuse(loader, key, expected);
    return 0;
}

static uint64_t read_id(struct loader *loader, const json_t *value, const char *key)
{
    uint64_t id = 0;
    if (!json_is_string(value) || !site_id_parse(json_string_value(value), &id))
        refuse(loader, key, "a site id of 16 hexadecimal digits");
    return id;
}

static struct result_stack get_stack(struct loader *loader, json_t *object, const char *key)
{
    const json_t *list = get_list(loader, object, key);
    g_array_set_size(loader->stack, (guint)json_array_size(list));
    uint32_t *frames = (uint32_t *)loader->stack->data;
    for (guint i = 0; i < loader->stack->len; i++) {
        const json_t *value = json_array_get(list, i);
        json_int_t index = json_integer_value(value);
        if (!json_is_integer(value) || index < 0 || index >= loader->frame_indexes->len) {
            refuse(loader, key, "a list of indexes into \"frames\"");
            return (struct result_stack){0};
        }
        frames[i] = g_array_index(loader->frame_indexes, uint32_t, index);
    }
    return (struct result_stack){frames, loader->stack->len};
}

static struct result_stack get_lasting_stack(struct loader *loader, json_t *object, const char *key)
{
    return results_copy_stack(loader->results, get_stack(loader, object, key));
}

static bool finish_item(struct loader *loader, const json_t *item)
{
    if (!json_is_object(item))
        json_reader_fail(&loader->reader, "%s[%zu] must be an object", loader->list, loader->index);
    loader->index++;
    return !loader->reader.problem;
}

static bool read_frame(json_t *item, void *context)
{
    struct loader *loader = context;
    struct result_frame frame = {
        .kind = get_choice(loader, item, "kind", result_frame_kind_names),
        .function = get_text(loader, item, "function"),
        .file = get_text(loader, item, "file"),
        .line = (uint32_t)get_number(loader, item, "line", UINT32_MAX),
        .source = get_text(loader, item, "source"),
        .module = get_text(loader, item, "module"),
        .offset = get_number(loader, item, "offset", INT64_MAX),
        .inlined = get_flag(loader, item, "inlined"),
        .guessed = get_flag(loader, item, "guessed"),
        .tail_call = get_flag(loader, item, "tail_call"),
    };
    uint32_t index = results_add_frame(loader->results, &frame);
    g_array_append_val(loader->frame_indexes, index);
    return finish_item(loader, item);
}

static struct result_holding get_holding(struct loader *loader, json_t *object)
{
    return (struct result_holding){
        .live_bytes = get_number(loader, object, "live_bytes", INT64_MAX),
        .live_blocks = get_number(loader, object, "live_blocks", INT64_MAX),
        .peak_bytes = get_number(loader, object, "peak_bytes", INT64_MAX),
        .is_known = json_is_integer(json_object_get(object, "live_bytes")),
    };
}

static bool read_site(json_t *item, void *context)
{
    struct loader *loader = context;
    struct result_stack aborted_at = get_lasting_stack(loader, item, "aborted_at");
    struct result_site site = {
        .id = read_id(loader, json_object_get(item, "id"), "id"),
        .hits = get_number(loader, item, "hits", INT64_MAX),
        .bytes = get_number(loader, item, "bytes", INT64_MAX),
        .held = get_holding(loader, item),
        .end = get_text(loader, item, "end"),
        .injections = (uint32_t)get_number(loader, item, "injections", UINT32_MAX),
        .outcome = get_choice(loader, item, "outcome", site_outcome_names),
        .omission = get_choice(loader, item, "left_out", site_omission_names),
        .output_changed = get_flag(loader, item, "output_changed"),
        .aborted_at = aborted_at,
        .stack = get_stack(loader, item, "stack"),
    };
    results_add_site(loader->results, &site);
    holding_add(&loader->results->held, site.held);
    if (loader->results->sites->len == loader->index)
        refuse(loader, "id", "unique");
    return finish_item(loader, item);
}

/* "injections" gives the details of "sites", and may be absent. */
static GArray *get_injections(struct loader *loader, json_t *finding)
{
    GArray *injections = g_array_new(false, false, sizeof(struct result_injection));
    json_t *details = get_list(loader, finding, "injections");
    json_t *list = details ? details : get_list(loader, finding, "sites");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        struct result_injection injection = {
            .site = details ? read_id(loader, json_object_get(item, "site"), "site")
                            : read_id(loader, item, "sites"),
            .hit = get_number(loader, item, "hit", INT64_MAX),
            .action = get_text(loader, item, "action"),
            .replay = get_text(loader, item, "replay"),
        };
        if (!injection.action && strcmp(loader->results->mode, "oom") == 0)
            injection.action = INJECTION_FAIL;
        g_array_append_val(injections, injection);
    }
    return injections;
}

static struct result_lost read_lost(struct loader *loader, json_t *item)
{
    return (struct result_lost){
        .type = get_text(loader, item, "type"),
        .fate = get_text(loader, item, "fate"),
        .injection = (uint32_t)get_number(loader, item, "injection", UINT32_MAX),
        .stack = get_lasting_stack(loader, item, "stack"),
        .used = get_lasting_stack(loader, item, "used"),
        .holder = get_text(loader, item, "holder"),
        .holder_stack = get_lasting_stack(loader, item, "holder_stack"),
        .marker = get_text(loader, item, "marker"),
        .advice = get_text(loader, item, "advice"),
    };
}

static GArray *get_leaks(struct loader *loader, json_t *finding)
{
    GArray *leaks = g_array_new(false, false, sizeof(struct result_leak));
    const json_t *list = get_list(loader, finding, "leaks");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        struct result_leak leak = {get_lasting_stack(loader, item, "stack"),
                                   get_number(loader, item, "bytes", INT64_MAX),
                                   get_number(loader, item, "blocks", INT64_MAX)};
        g_array_append_val(leaks, leak);
    }
    return leaks;
}

static struct result_test read_test(struct loader *loader, json_t *item)
{
    return (struct result_test){get_text(loader, item, "name"), get_text(loader, item, "file"),
                                (uint32_t)get_number(loader, item, "line", UINT32_MAX)};
}

static enum finding_kind kind_named(const char *name)
{
    enum finding_kind kind = 0;
    while (name && kind < FINDING_OTHER && strcmp(name, finding_kind_names[kind]) != 0)
        kind++;
    return kind;
}

static bool read_finding(json_t *item, void *context)
{
    struct loader *loader = context;
    g_autoptr(GArray) injections = get_injections(loader, item);
    g_autoptr(GArray) leaks = get_leaks(loader, item);
    json_t *lost_item = get(loader, item, "lost", JSON_OBJECT, "an object");
    struct result_lost lost = read_lost(loader, lost_item);
    const char *kind = get_text(loader, item, "kind");
    struct result_finding finding = {
        .kind = kind_named(kind),
        .other_kind = kind,
        .signal = (int)get_number(loader, item, "signal", INT_MAX),
        .status = (int)get_number(loader, item, "status", INT_MAX),
        .output_changed = get_flag(loader, item, "output_changed"),
        .injections = (struct result_injection *)injections->data,
        .injection_count = injections->len,
        .stack = get_lasting_stack(loader, item, "stack"),
        .touched = get_lasting_stack(loader, item, "touched"),
        .lost = lost_item ? &lost : NULL,
        .rule = get_text(loader, item, "rule"),
        .function = get_text(loader, item, "function"),
        .advice = get_text(loader, item, "advice"),
        .output = get_text(loader, item, "output"),
        .report = get_text(loader, item, "report"),
        .leaks = (struct result_leak *)leaks->data,
        .leak_count = leaks->len,
        .leaked_bytes = get_number(loader, item, "leaked_bytes", INT64_MAX),
        .dump = get_text(loader, item, "dump"),
        .source_replay = get_text(loader, item, "source_replay"),
        .test = read_test(loader, get(loader, item, "test", JSON_OBJECT, "an object")),
        .replay = get_text(loader, item, "replay"),
    };
    results_append_finding(loader->results, &finding);
    return finish_item(loader, item);
}

static char **read_words(struct loader *loader, const json_t *words, const char *key)
{
    char **command = g_new0(char *, json_array_size(words) + 1);
    for (size_t i = 0; i < json_array_size(words); i++) {
        command[i] = g_strdup(json_string_value(json_array_get(words, i)));
        if (!command[i]) {
            refuse(loader, key, "a list of strings");
            break;
        }
    }
    return command;
}

static struct result_verdict get_verdict(struct loader *loader, json_t *object)
{
    json_t *verdict = get(loader, object, "verdict", JSON_OBJECT, "an object");
    return (struct result_verdict){
        (int)get_number(loader, verdict, "exit", INT_MAX),
        results_intern(loader->results, get_text(loader, verdict, "reason"))};
}

static void read_run(struct loader *loader, json_t *item)
{
    const json_t *list = get_list(loader, item, "flags");
    g_auto(GStrv) flags = list ? read_words(loader, list, "flags") : NULL;
    g_auto(GStrv) command = read_words(loader, get_list(loader, item, "command"), "command");
    results_add_run(loader->results,
                    (struct result_run){get_text(loader, item, "mode") ?: loader->results->mode,
                                        flags, command, get_verdict(loader, item)});
}

/* A file of one run has that run's keys at its top. An earlier release's has only the commands. */
static void read_runs(struct loader *loader, json_t *root)
{
    struct results *results = loader->results;
    const json_t *runs = get_list(loader, root, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++)
        read_run(loader, json_array_get(runs, i));
    if (results->runs->len == 0 && results->commands->len == 1)
        read_run(loader, root);
    for (guint i = 0, known = results->runs->len; known == 0 && i < results->commands->len; i++)
        results_add_run(results, (struct result_run){.mode = results->mode,
                                                     .command = results->commands->pdata[i]});
}

static void read_unseen(struct loader *loader, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *text = json_string_value(json_array_get(list, i));
        if (!text) {
            refuse(loader, "unseen", "a list of strings");
            break;
        }
        results_add_unseen(loader->results, text);
    }
}

static void read_extension(struct loader *loader, json_t *item)
{
    static const char *const keys[] = {[ENTRY_UNREACHED] = "unreached",
                                       [ENTRY_REACHED] = "unstressed",
                                       [ENTRY_STRESSED] = "stressed"};
    const char *module = get_text(loader, item, "module");
    results_note_entry(loader->results, module, NULL,
                       get_flag(loader, item, "any_stressed") ? ENTRY_STRESSED : ENTRY_REACHED);
    for (enum entry_state state = ENTRY_UNREACHED; state <= ENTRY_STRESSED; state++) {
        const json_t *names = get_list(loader, item, keys[state]);
        for (size_t i = 0; i < json_array_size(names); i++)
            results_note_entry(loader->results, module, json_string_value(json_array_get(names, i)),
                               state);
    }
}

static void read_summary(struct loader *loader, json_t *root)
{
    struct results *results = loader->results;
    results->verdict = get_verdict(loader, root);
    const json_t *list = get_list(loader, root, "extensions");
    for (size_t i = 0; i < json_array_size(list); i++)
        read_extension(loader, json_array_get(list, i));
    list = get_list(loader, root, "sensitive");
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct result_test test = read_test(loader, json_array_get(list, i));
        if (test.name)
            results_add_sensitive(results, test);
    }
}

static bool read_heading(struct loader *loader, json_t *root)
{
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format > RESULTS_FORMAT)
        return json_reader_fail(&loader->reader,
                                "it has format %lld, from a newer stackshake; this one reads "
                                "format %d",
                                format, RESULTS_FORMAT);
    const char *mode = json_string_value(json_object_get(root, "mode"));
    if (format < 1 || !mode)
        return json_reader_fail(&loader->reader, "it is not a stackshake results file: it lacks %s",
                                format < 1 ? "a \"format\" number" : "a \"mode\"");

    struct results *results = loader->results = results_new(mode, NULL);
    results->id_scheme = MAX((uint32_t)get_number(loader, root, "id_scheme", UINT32_MAX), 1);
    results->allocations = get_number(loader, root, "allocations", INT64_MAX);
    results->injections = get_number(loader, root, "injections", INT64_MAX);
    results->held.is_known = get_holding(loader, root).is_known; /* the sites give the sums */
    results->is_growth = get_flag(loader, root, "growth");
    results->sources = get_flag(loader, root, "sources_saved") ? SOURCES_SAVED : SOURCES_UNSAVED;
    g_ptr_array_add(results->commands,
                    read_words(loader, get_list(loader, root, "command"), "command"));
    const json_t *others = get_list(loader, root, "other_commands");
    for (size_t i = 0; i < json_array_size(others); i++)
        g_ptr_array_add(results->commands,
                        read_words(loader, json_array_get(others, i), "other_commands"));
    read_runs(loader, root);
    read_unseen(loader, get_list(loader, root, "unseen"));
    read_summary(loader, root);
    return !loader->reader.problem;
}

static bool read_list(struct loader *loader, json_t *root, const char *key,
                      bool (*read_item)(json_t *item, void *loader))
{
    const json_t *position = json_object_get(root, key);
    if (!json_is_integer(position))
        return json_reader_fail(&loader->reader, "it lacks the list \"%s\"", key);
    loader->list = key;
    loader->index = 0;
    return json_outline_each(&loader->reader, position, read_item, loader);
}

struct results *results_parse(const char *text, size_t size, char **problem)
{
    static const char *const lists[] = {"frames", "sites", "findings", NULL};
    g_autoptr(GArray) frame_indexes = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    struct loader loader = {
        .reader = {.start = text, .at = text, .end = text + size},
        .frame_indexes = frame_indexes,
        .stack = stack,
    };
    json_auto_t *root = json_outline_read(&loader.reader, lists);
    if (root && read_heading(&loader, root) && read_list(&loader, root, "frames", read_frame) &&
        read_list(&loader, root, "sites", read_site) &&
        read_list(&loader, root, "findings", read_finding))
        return loader.results;
    results_free(loader.results);
    *problem = loader.reader.problem;
    return NULL;
}

struct results *results_load(const char *path)
{
    size_t size;
    g_autofree char *text = text_file_read(path, &size);
    if (!text)
        return NULL;
    g_autofree char *problem = NULL;
    struct results *results = results_parse(text, size, &problem);
    if (!results) {
        g_autofree char *shown = safe_text(problem, TEXT_LINE);
        message("cannot read %s: %s", path, shown);
    }
    return results;
}
