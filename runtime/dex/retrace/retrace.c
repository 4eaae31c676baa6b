/* Rewrites the stack traces in a text with the names and lines of the source. */
#include "mapping.h"
#include "runtime/dex/format_error.h"
#include "trace_line.h"
#include "unwind/base/array.h"

#include <stdlib.h>

struct row {
    struct shake_source_frame frame;
    struct shake_source_frame innermost; /* of its reading, which it sorts by */
    uint32_t depth;
};

struct retracer {
    const struct shake_mapping *mapping;
    FILE *output;
    uint32_t carry;
    char *thrown; /* the original class on the line before, if that named an exception */
    struct row *rows;
    size_t row_count;
    bool out_of_memory;
};

static void put(const struct retracer *retracer, const char *start, const char *end)
{
    fwrite(start, 1, (size_t)(end - start), retracer->output);
}

static void add_row(void *context, const struct shake_source_frame *frame)
{
    struct retracer *retracer = context;
    const struct row *last = retracer->row_count ? &retracer->rows[retracer->row_count - 1] : NULL;
    struct row row = {*frame, *frame, 0};
    if (last && last->frame.reading == frame->reading)
        row = (struct row){*frame, last->innermost, last->depth + 1};
    retracer->out_of_memory |= !ARRAY_APPEND(retracer->rows, retracer->row_count, row);
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_frames(const struct shake_source_frame *a, const struct shake_source_frame *b)
{
    int order = strcmp(a->class_name, b->class_name);
    if (!order && a->method && b->method)
        order = strcmp(a->method, b->method);
    return order ? order : compare_numbers(a->line, b->line);
}

/* R8 prints the innermost frames of all readings, then their callers, and so on. */
static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = compare_numbers(a->depth, b->depth);
    if (!order)
        order = compare_frames(&a->innermost, &b->innermost);
    return order ? order : compare_numbers(a->frame.reading, b->frame.reading);
}

static bool repeats_an_earlier_row(const struct row *rows, size_t index)
{
    const struct row *row = &rows[index];
    for (size_t i = index; i-- > 0 && rows[i].depth == row->depth;) {
        if (compare_frames(&rows[i].frame, &row->frame) == 0)
            return true;
        if (row->depth == 0) /* these are in order */
            break;
    }
    return false;
}

static void put_file(const struct retracer *retracer, const struct shake_source_frame *frame,
                     struct slice obfuscated)
{
    if (frame->file) {
        fputs(frame->file, retracer->output);
    } else if (slice_equals(obfuscated, "Native Method")) {
        put(retracer, obfuscated.start, obfuscated.end);
    } else {
        const char *extension;
        struct slice stem = mapping_guess_file(frame->class_name, obfuscated, &extension);
        put(retracer, stem.start, stem.end);
        fputs(extension, retracer->output);
    }
}

/* A frame with no method keeps the one in the trace. */
static void put_frame(const struct retracer *retracer, struct slice line,
                      const struct trace_frame *old, const struct shake_source_frame *frame,
                      bool alternative)
{
    struct slice method = frame->method ? slice_of(frame->method) : old->method;
    put(retracer, line.start, old->at);
    if (alternative)
        fputs("<OR> ", retracer->output);
    put(retracer, old->at, old->class_name.start);
    fprintf(retracer->output, "%s.", frame->class_name);
    put(retracer, method.start, method.end);
    put(retracer, old->method.end, old->file.start);
    put_file(retracer, frame, old->file);
    if (frame->line)
        fprintf(retracer->output, ":%u", frame->line);
    put(retracer, old->close, line.end);
    fputc('\n', retracer->output);
}

static void retrace_frame(struct retracer *retracer, struct slice line,
                          const struct trace_frame *old)
{
    const struct mapped_class *class = mapping_find_class(retracer->mapping, old->class_name);
    if (!class) {
        retracer->carry = 0;
        put(retracer, line.start, line.end);
        fputc('\n', retracer->output);
        return;
    }
    struct mapping_query query = {class, old->method, old->line, .has_line = old->has_line};
    if (retracer->thrown)
        query.thrown = slice_of(retracer->thrown);
    retracer->row_count = 0;
    if (!mapping_find_frames(retracer->mapping, query, &retracer->carry, add_row, retracer))
        add_row(retracer,
                &(struct shake_source_frame){class->name, NULL, class->file, old->line, 0});

    struct row *rows = retracer->rows;
    if (retracer->row_count > 1)
        qsort(rows, retracer->row_count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < retracer->row_count; i++)
        if (!repeats_an_earlier_row(rows, i))
            put_frame(retracer, line, old, &rows[i].frame,
                      rows[i].frame.reading != rows[0].frame.reading);
}

/* Returns the first exception that the line names, in its original form, or an empty slice. */
static struct slice retrace_exceptions(const struct retracer *retracer, struct slice line)
{
    struct slice thrown = {0}, word = {line.start, line.start};
    const char *copied = line.start;
    while (trace_find_exception(line, word.end, &word)) {
        const struct mapped_class *class = mapping_find_class(retracer->mapping, word);
        bool has_package = slice_find(word, '.');
        bool is_message = thrown.start && !has_package && word.end == slice_trim(line).end;
        if (class && !is_message) {
            put(retracer, copied, word.start);
            fputs(class->name, retracer->output);
            copied = word.end;
        }
        if (!thrown.start && (class || has_package))
            thrown = class ? slice_of(class->name) : word;
    }
    put(retracer, copied, line.end);
    fputc('\n', retracer->output);
    return thrown;
}

static void retrace_line(struct retracer *retracer, struct slice line)
{
    struct trace_frame frame;
    struct slice thrown = {0};
    if (trace_find_frame(line, &frame)) {
        retrace_frame(retracer, line, &frame);
    } else {
        thrown = retrace_exceptions(retracer, line);
        if (slice_length(slice_trim(line)) == 0)
            return;
        retracer->carry = 0;
    }
    free(retracer->thrown);
    retracer->thrown = thrown.start ? strndup(thrown.start, slice_length(thrown)) : NULL;
    retracer->out_of_memory |= thrown.start && !retracer->thrown;
}

/* A line ends in CR, or in LF after any number of CRs: adb on Windows adds two. */
static void retrace_text(struct retracer *retracer, struct slice text)
{
    while (slice_ends_with(text, "\n") || slice_ends_with(text, "\r"))
        text.end--;
    for (const char *end; (end = slice_find(text, '\r')); text.start = end + 1)
        retrace_line(retracer, (struct slice){text.start, end});
    retrace_line(retracer, text);
}

bool shake_mapping_retrace(const struct shake_mapping *mapping, FILE *input, FILE *output,
                           struct shake_format_error *error)
{
    struct retracer retracer = {.mapping = mapping, .output = output};
    const char *problem = NULL;
    char *text = NULL;
    size_t capacity = 0, offset = 0;
    for (ssize_t length; (length = getline(&text, &capacity, input)) > 0;
         offset += (size_t)length) {
        struct slice line = {text, text + length};
        if (slice_find(line, '\0')) {
            problem = NOT_TEXT;
            break;
        }
        if (offset == 0)
            slice_take(&line, UTF8_MARK);
        retrace_text(&retracer, line);
    }
    if (!problem && (retracer.out_of_memory || !feof(input)))
        problem = ferror(input) ? "the text cannot be read" : OUT_OF_MEMORY;
    free(text);
    free(retracer.thrown);
    free(retracer.rows);
    return !problem || refuse(error, offset, problem);
}
