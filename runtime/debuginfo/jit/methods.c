/* Reads a description's log. It comes from this library, so it is trusted. */
#include "methods.h"

#include "description.h"
#include "unwind/base/cursor.h"

#include <stdlib.h>
#include <string.h>

struct log_reader {
    struct byte_sink methods, files, rules, rows;
    struct method method;  /* the one being read */
    struct source_row row; /* the last one read */
};

static const char *read_string(struct cursor *log)
{
    return (const char *)cursor_until(log, '\0').at;
}

static void end_method(struct log_reader *reader)
{
    if (reader->method.name)
        sink_bytes(&reader->methods, &reader->method, sizeof reader->method);
    reader->method = (struct method){0};
    reader->row.offset = reader->row.line = 0;
}

static void read_operation(struct log_reader *reader, struct cursor *log)
{
    switch ((enum log_operation)cursor_byte(log)) {
    case LOG_METHOD:
        end_method(reader);
        reader->method.address = cursor_unsigned(log, sizeof reader->method.address);
        reader->method.size = (uint32_t)cursor_leb(log, false);
        reader->method.name = read_string(log);
        break;
    case LOG_FILE:
        reader->row.file = read_string(log);
        sink_bytes(&reader->files, &reader->row.file, sizeof reader->row.file);
        break;
    case LOG_LINE:
        reader->row.offset += (uint32_t)cursor_leb(log, true);
        reader->row.line += (uint32_t)cursor_leb(log, true);
        reader->row.order++;
        sink_bytes(&reader->rows, &reader->row, sizeof reader->row);
        reader->method.row_count++;
        break;
    case LOG_RULES: {
        size_t size = cursor_leb(log, false);
        sink_bytes(&reader->rules, cursor_bytes(log, size), size);
        reader->method.rules_size += size;
        break;
    }
    }
}

static int compare_rows(const void *a, const void *b)
{
    const struct source_row *x = a, *y = b;
    return x->offset != y->offset ? order_of(x->offset, y->offset) : order_of(x->order, y->order);
}

static int compare_methods(const void *a, const void *b)
{
    return order_of(((const struct method *)a)->address, ((const struct method *)b)->address);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_same_line(const struct source_row *a, const struct source_row *b)
{
    return a->line == b->line && (a->line == 0 || strcmp(a->file, b->file) == 0);
}

/* Keeps the last row for each offset, and of those the ones that change the line. */
static void clean_rows(struct method *method)
{
    struct source_row *rows = method->rows;
    qsort(rows, method->row_count, sizeof *rows, compare_rows);
    size_t kept = 0;
    for (size_t i = 0; i < method->row_count; i++) {
        bool replaced = i + 1 < method->row_count && rows[i + 1].offset == rows[i].offset;
        bool repeats = kept ? is_same_line(&rows[kept - 1], &rows[i]) : rows[i].line == 0;
        if (!replaced && !repeats)
            rows[kept++] = rows[i];
    }
    method->row_count = kept;
}

/* Hands each method its share of the rules and rows, which lie in the log's order. */
static bool distribute(struct methods *methods)
{
    size_t rules = 0, rows = 0;
    bool any_line = false;
    for (size_t i = 0; i < methods->count; i++) {
        struct method *method = &methods->items[i];
        if (method->rules_size)
            method->rules = methods->all_rules + rules;
        rules += method->rules_size;
        if (method->row_count) {
            method->rows = methods->all_rows + rows;
            rows += method->row_count;
            clean_rows(method);
        }
        any_line |= method->row_count > 0;
    }
    return any_line;
}

static size_t keep_distinct(struct byte_sink *sink)
{
    sink_sort(sink, sizeof(const char *), compare_files);
    const char **files = (const char **)sink->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < SINK_COUNT(sink, const char *); i++)
        if (kept == 0 || strcmp(files[kept - 1], files[i]) != 0)
            files[kept++] = files[i];
    return kept;
}

bool methods_read(struct methods *methods, const uint8_t *log, size_t size)
{
    struct log_reader reader = {0};
    for (struct cursor rest = cursor_over(log, size); cursor_left(&rest);)
        read_operation(&reader, &rest);
    end_method(&reader);

    *methods = (struct methods){
        .items = (struct method *)reader.methods.bytes,
        .count = SINK_COUNT(&reader.methods, struct method),
        .files = (const char **)reader.files.bytes,
        .all_rules = reader.rules.bytes,
        .all_rows = (struct source_row *)reader.rows.bytes,
    };
    if (reader.methods.failed || reader.files.failed || reader.rules.failed || reader.rows.failed) {
        methods_free(methods);
        return false;
    }
    if (distribute(methods))
        methods->file_count = keep_distinct(&reader.files);
    sink_sort(&reader.methods, sizeof(struct method), compare_methods);
    return true;
}

void methods_free(struct methods *methods)
{
    free(methods->items);
    free(methods->files);
    free(methods->all_rules);
    free(methods->all_rows);
    *methods = (struct methods){0};
}

size_t methods_file_index(const struct methods *methods, const char *file)
{
    const char **found =
        bsearch(&file, methods->files, methods->file_count, sizeof file, compare_files);
    return (size_t)(found - methods->files);
}

const struct method *methods_find_overlap(const struct methods *methods)
{
    for (size_t i = 0; i + 1 < methods->count; i++)
        if (methods->items[i].address + methods->items[i].size > methods->items[i + 1].address)
            return &methods->items[i];
    return NULL;
}
