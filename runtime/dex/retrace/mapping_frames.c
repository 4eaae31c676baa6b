/* Works out which source frames an obfuscated frame stands for, by R8's rules. */
#include "mapping.h"
#include "mapping_note.h"

/* A line that could be any of more lines than this is reported as unknown. */
enum {
    MAX_POSSIBLE_LINES = 1024
};

/* Which chains a search takes. Each kind is tried when the one before it finds nothing. */
enum match {
    MATCH_LINE,      /* those that hold the line; without a line, also those that have no lines */
    MATCH_LINELESS,  /* those that have no lines */
    MATCH_OUTERMOST, /* without a line: the method that each chain was inlined into */
};

struct search {
    const struct shake_mapping *mapping;
    struct mapping_query query;
    struct method_run methods;
    enum match match;
    bool gives_lines;
    uint32_t readings;
    void (*visit)(void *context, const struct shake_source_frame *frame);
    void *context;
};

static uint32_t span(struct line_range range)
{
    return range.last - range.first + 1;
}

static struct method_run chain_at(const struct mapped_method *start,
                                  const struct mapped_method *end)
{
    struct method_run chain = {start, start + 1};
    while (chain.end < end && start->has_new_lines && chain.end->has_new_lines &&
           chain.end->new_lines.first == start->new_lines.first &&
           chain.end->new_lines.last == start->new_lines.last)
        chain.end++;
    return chain;
}

static bool matches(const struct search *search, const struct mapped_method *method)
{
    uint32_t line = search->query.line;
    if (search->match == MATCH_OUTERMOST)
        return line == 0;
    if (!method->has_new_lines)
        return search->match == MATCH_LINELESS || line == 0;
    return method->new_lines.first <= line && line <= method->new_lines.last;
}

/* Moves `chain`, which starts out zeroed, to the next one that the search takes. */
static bool next_chain(const struct search *search, struct method_run *chain)
{
    const struct mapped_method *last_taken = chain->end ? chain->end - 1 : NULL;
    const struct mapped_method *at = chain->end ? chain->end : search->methods.start;
    for (; at != search->methods.end; at = chain->end) {
        *chain = chain_at(at, search->methods.end);
        if (!matches(search, at))
            continue;
        if (search->match != MATCH_OUTERMOST)
            return true;
        chain->start = chain->end - 1;
        if (!last_taken || last_taken->signature != chain->start->signature)
            return true;
    }
    return false;
}

/* Settles the kind of match. Returns false if none finds a chain. */
static bool choose_match(struct search *search)
{
    for (search->match = MATCH_LINE; search->match <= MATCH_OUTERMOST; search->match++) {
        struct method_run chain = {0};
        if (next_chain(search, &chain))
            return true;
    }
    return false;
}

/* The caller of an outlined method lists its own line for each line of the outline. */
static void leave_outline(struct search *search, uint32_t outline_line)
{
    for (struct method_run chain = {0}; next_chain(search, &chain);) {
        const char *note = chain.end[-1].note;
        if (note && note_outline_caller_line(note, &outline_line)) {
            search->query.line = outline_line;
            return;
        }
    }
}

/* More than one when the new lines cannot tell the original ones apart. */
static uint32_t possible_lines(const struct mapped_method *method)
{
    if (!method->has_lines ||
        (method->has_new_lines && span(method->new_lines) == span(method->lines)))
        return 1;
    return span(method->lines);
}

static bool is_ambiguous(const struct search *search)
{
    struct method_run chain = {0};
    return next_chain(search, &chain) &&
           (possible_lines(chain.start) > 1 || next_chain(search, &chain));
}

static uint32_t original_line(const struct mapped_method *method, uint32_t line)
{
    if (!method->has_lines)
        return line;
    if (span(method->lines) == 1)
        return method->lines.first;
    uint32_t distance = line - method->new_lines.first;
    return method->has_new_lines && distance < span(method->lines) ? method->lines.first + distance
                                                                   : 0;
}

/* Drops the calls that R8 inlined in place of a null check, and a method that R8 made up. */
static struct method_run visible_part(struct method_run chain, struct slice thrown)
{
    size_t removed = 0, length = (size_t)(chain.end - chain.start);
    for (const struct mapped_method *method = chain.start; thrown.start && method < chain.end;
         method++)
        removed += method->note ? note_frames_to_remove(method->note, thrown) : 0;
    chain.start += removed <= length ? removed : 0;
    chain.end -= chain.start < chain.end && chain.end[-1].synthesized;
    return chain;
}

static void visit_method(const struct search *search, const struct mapped_method *method,
                         uint32_t line)
{
    const struct mapped_class *class = search->query.class;
    const char *class_name = method->class_name;
    struct shake_source_frame frame = {
        .class_name = class_name ? class_name : class->name,
        .method = method->name,
        .file = class_name ? mapping_find_file(search->mapping, class_name) : class->file,
        .line = search->gives_lines ? line : 0,
        .reading = search->readings,
    };
    search->visit(search->context, &frame);
}

static void visit_chain(struct search *search, struct method_run chain)
{
    uint32_t choices = search->gives_lines ? possible_lines(chain.start) : 1;
    bool too_many = choices > MAX_POSSIBLE_LINES;
    struct method_run visible = visible_part(chain, search->query.thrown);
    for (uint32_t choice = 0; choice < (too_many ? 1 : choices); choice++, search->readings++) {
        for (const struct mapped_method *method = visible.start; method < visible.end; method++) {
            if (method == chain.start && choices > 1)
                visit_method(search, method, too_many ? 0 : method->lines.first + choice);
            else
                visit_method(search, method, original_line(method, search->query.line));
        }
    }
}

size_t mapping_find_frames(const struct shake_mapping *mapping, struct mapping_query query,
                           uint32_t *carry,
                           void (*visit)(void *context, const struct shake_source_frame *frame),
                           void *context)
{
    struct search search = {.mapping = mapping, .query = query, .visit = visit, .context = context};
    search.methods = mapping_find_methods(mapping, query.class, query.method);
    if (*carry)
        leave_outline(&search, *carry);
    *carry = 0;
    if (!choose_match(&search))
        return 0;

    search.gives_lines =
        search.match != MATCH_OUTERMOST && (query.has_line || !is_ambiguous(&search));
    for (struct method_run chain = {0}; next_chain(&search, &chain);) {
        visit_chain(&search, chain);
        if (chain.end[-1].outline)
            *carry = search.query.line;
    }
    return search.readings;
}

size_t shake_mapping_restore(const struct shake_mapping *mapping, const char *class_name,
                             const char *method, uint32_t line, uint32_t *carry,
                             void (*visit)(void *context, const struct shake_source_frame *frame),
                             void *context)
{
    const struct mapped_class *class = mapping_find_class(mapping, slice_of(class_name));
    if (!class) {
        *carry = 0;
        return 0;
    }
    struct mapping_query query = {class, slice_of(method), line, .has_line = line > 0};
    size_t readings = mapping_find_frames(mapping, query, carry, visit, context);
    if (readings > 0)
        return readings;
    visit(context, &(struct shake_source_frame){class->name, method, class->file, line, 0});
    return 1;
}

struct slice mapping_guess_file(const char *class_name, struct slice obfuscated,
                                const char **extension)
{
    struct slice stem = slice_after_last(slice_of(class_name), '.');
    const char *inner = *stem.start ? strchr(stem.start + 1, '$') : NULL;
    if (inner)
        stem.end = inner;

    /* Kotlin puts the top-level functions of Name.kt in a class NameKt. */
    bool kotlin = slice_ends_with(obfuscated, ".kt");
    if (slice_ends_with(stem, "Kt") && (kotlin || !slice_find(obfuscated, '.'))) {
        stem.end -= 2;
        kotlin = true;
    }
    *extension = kotlin ? ".kt" : ".java";
    return stem;
}
