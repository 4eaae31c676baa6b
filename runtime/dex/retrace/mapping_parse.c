/* Reads a mapping file. Its lines are comments, or have one of these forms:
 *
 *     class -> new.class:
 *         type field -> new
 *         [new_first:new_last:]type [class.]method(types)[:first[:last]] -> new */
#include "mapping.h"
#include "mapping_note.h"
#include "runtime/dex/format_error.h"
#include "unwind/base/array.h"

#include <stdlib.h>
#include <xxhash.h>

struct parser {
    struct shake_mapping *mapping;
    char *free_string;
    struct mapped_class *class;   /* the one being read */
    struct mapped_method *method; /* the one that a comment would describe */
    bool after_member;
    const char *problem;
};

static bool fail(struct parser *parser, const char *problem)
{
    parser->problem = problem;
    return false;
}

/* Every string is followed by a separator in the text, so they all fit in the size of the text. */
static const char *keep(struct parser *parser, struct slice text)
{
    char *copy = parser->free_string;
    parser->free_string = mempcpy(copy, text.start, slice_length(text));
    *parser->free_string++ = '\0';
    return copy;
}

/* Most lines repeat the names of the line before. */
static const char *keep_unless_same(struct parser *parser, struct slice text, const char *earlier)
{
    return earlier && slice_equals(text, earlier) ? earlier : keep(parser, text);
}

static const char *keep_unescaped(struct parser *parser, struct slice text)
{
    const char *copy = parser->free_string;
    for (const char *at = text.start; at < text.end; at++) {
        at += *at == '\\' && at + 1 < text.end;
        *parser->free_string++ = *at;
    }
    *parser->free_string++ = '\0';
    return copy;
}

static bool add_class(struct parser *parser, struct slice name, struct slice new_name)
{
    struct shake_mapping *mapping = parser->mapping;
    struct mapped_class class = {.first_method = mapping->method_count};
    class.name = keep(parser, name);
    class.new_name = keep(parser, new_name);
    if (!ARRAY_APPEND(mapping->classes, mapping->class_count, class))
        return fail(parser, OUT_OF_MEMORY);
    parser->class = &mapping->classes[mapping->class_count - 1];
    parser->method = NULL;
    parser->after_member = false;
    return true;
}

static bool take_line_number(struct slice *text, bool after_colon, uint32_t *number)
{
    struct slice rest = slice_trim(*text);
    if (after_colon && !slice_take(&rest, ":"))
        return false;
    rest = slice_trim(rest);
    if (!slice_take_number(&rest, number))
        return false;
    *text = slice_trim(rest);
    return true;
}

/* Some tools write the ends of a range in the wrong order. */
static bool take_range(struct slice *text, bool after_colon, struct line_range *range)
{
    uint32_t a, b;
    if (!take_line_number(text, after_colon, &a))
        return false;
    if (!take_line_number(text, true, &b))
        b = a;
    *range = a < b ? (struct line_range){a, b} : (struct line_range){b, a};
    return true;
}

static bool add_method(struct parser *parser, struct mapped_method method, struct slice name,
                       struct slice new_name)
{
    struct shake_mapping *mapping = parser->mapping;
    struct mapped_method last = parser->method ? *parser->method : (struct mapped_method){0};
    struct slice own_name = slice_after_last(name, '.');
    if (own_name.start != name.start)
        method.class_name = keep_unless_same(parser, (struct slice){name.start, own_name.start - 1},
                                             last.class_name);
    method.name = keep_unless_same(parser, own_name, last.name);
    method.new_name = keep_unless_same(parser, new_name, last.new_name);
    method.order = (uint32_t)parser->class->method_count++;

    if (!ARRAY_APPEND(mapping->methods, mapping->method_count, method))
        return fail(parser, OUT_OF_MEMORY);
    parser->method = &mapping->methods[mapping->method_count - 1];
    return true;
}

static bool read_method(struct parser *parser, struct slice text, struct slice new_name)
{
    struct mapped_method method = {0};
    method.has_new_lines = take_range(&text, false, &method.new_lines);
    bool has_colon = slice_take(&text, ":");
    text = slice_trim(text);
    if (has_colon != method.has_new_lines || is_digit(*text.start))
        return fail(parser, "a method's new lines are not like '1:5:'");

    const char *open = slice_find_last(text, '('), *close = slice_find_last(text, ')');
    const char *type_end = text.start;
    while (type_end < text.end && !is_blank(*type_end))
        type_end++;
    if (!open || !close || close < open || open <= type_end + 1)
        return fail(parser, "a method is not like 'type name(types)'");

    struct slice after = {close + 1, text.end};
    method.has_lines = take_range(&after, true, &method.lines);
    if (slice_length(after) > 0)
        return fail(parser, "a method's original lines are not like ':10:14'");
    method.signature = XXH3_64bits(text.start, (size_t)(close - text.start));
    return add_method(parser, method, slice_trim((struct slice){type_end, open}), new_name);
}

/* A method's comments follow it, so nothing lies between their copies. */
static void append_note(struct parser *parser, struct slice comment)
{
    if (parser->method->note)
        parser->free_string--;
    else
        parser->method->note = parser->free_string;
    parser->free_string = mempcpy(parser->free_string, comment.start, slice_length(comment));
    parser->free_string = mempcpy(parser->free_string, "\n", sizeof "\n");
}

static void read_comment(struct parser *parser, struct slice comment)
{
    struct slice rest = comment, id, file;
    if (!slice_take(&rest, "{") || !note_seek(&rest, "id") || !note_take(&rest, &id))
        return;
    if (parser->class && !parser->after_member && slice_equals(id, "sourceFile") &&
        note_seek(&comment, "fileName") && note_take(&comment, &file) &&
        !slice_equals(file, "R8$$SyntheticClass"))
        parser->class->file = keep_unescaped(parser, file);
    if (!parser->method || !slice_take(&id, "com.android.tools.r8."))
        return;

    parser->method->outline |= slice_equals(id, "outline");
    parser->method->synthesized |= slice_equals(id, "synthesized");
    if (slice_equals(id, "rewriteFrame") || slice_equals(id, "outlineCallsite"))
        append_note(parser, comment);
}

static bool read_line(struct parser *parser, struct slice line)
{
    if (slice_length(line) == 0)
        return true;
    if (slice_take(&line, "#")) {
        read_comment(parser, slice_trim(line));
        return true;
    }
    const char *arrow = memmem(line.start, slice_length(line), "->", 2);
    if (!arrow)
        return fail(parser, "the line has no '->'");

    bool is_class = slice_ends_with(line, ":");
    struct slice old = slice_trim((struct slice){line.start, arrow});
    struct slice new_name = slice_trim((struct slice){arrow + 2, line.end - is_class});
    if (slice_length(old) == 0 || slice_length(new_name) == 0)
        return fail(parser, "a name is missing beside '->'");
    if (is_class)
        return add_class(parser, old, new_name);
    if (!slice_find(old, ' ') && !slice_find(old, '\t'))
        return fail(parser, "the line is neither a member nor a class, which ends in ':'");
    if (!parser->class)
        return fail(parser, "a member comes before any class");

    parser->after_member = true;
    if (slice_find(old, '(') || is_digit(*old.start))
        return read_method(parser, old, new_name);
    parser->method = NULL; /* a field, which no stack names */
    return true;
}

static bool read_lines(struct parser *parser, const char *text, size_t size,
                       struct shake_format_error *error)
{
    struct slice rest = {text, text + size};
    const char *zero = slice_find(rest, '\0');
    if (zero)
        return refuse(error, (size_t)(zero - text), NOT_TEXT);
    slice_take(&rest, UTF8_MARK);

    char line_end = slice_find(rest, '\n') ? '\n' : '\r';
    while (rest.start < rest.end) {
        const char *end = slice_find(rest, line_end);
        struct slice line = {rest.start, end ? end : rest.end};
        rest.start = end ? end + 1 : rest.end;
        while (slice_ends_with(line, "\r"))
            line.end--;
        if (!read_line(parser, slice_trim(line)))
            return refuse(error, (size_t)(line.start - text), parser->problem);
    }
    return true;
}

struct shake_mapping *shake_mapping_parse(const char *text, size_t size,
                                          struct shake_format_error *error)
{
    struct shake_mapping *mapping = calloc(1, sizeof *mapping);
    char *strings = mapping ? mapping->strings = malloc(size + 1) : NULL;
    struct parser parser = {.mapping = mapping, .free_string = strings};
    if (strings && size > 0 && !read_lines(&parser, text, size, error)) {
        shake_mapping_free(mapping);
        return NULL;
    }
    if (!strings || !mapping_index(mapping)) {
        refuse(error, 0, OUT_OF_MEMORY);
        shake_mapping_free(mapping);
        return NULL;
    }
    return mapping;
}

void shake_mapping_free(struct shake_mapping *mapping)
{
    if (!mapping)
        return;
    free(mapping->files);
    free(mapping->methods);
    free(mapping->classes);
    free(mapping->strings);
    free(mapping);
}
