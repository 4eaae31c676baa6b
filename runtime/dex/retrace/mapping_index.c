/* Sorts a parsed mapping, and finds its classes and methods by name. */
#include "mapping.h"

#include <stdlib.h>

static int compare_classes(const void *a, const void *b)
{
    return strcmp(((const struct mapped_class *)a)->new_name,
                  ((const struct mapped_class *)b)->new_name);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct class_file *)a)->class_name,
                  ((const struct class_file *)b)->class_name);
}

static int compare_by_order(const void *left, const void *right)
{
    const struct mapped_method *a = left, *b = right;
    int order = strcmp(a->new_name, b->new_name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static int compare_by_signature(const void *left, const void *right)
{
    const struct mapped_method *a = left, *b = right;
    int order = strcmp(a->new_name, b->new_name);
    return order ? order : (a->signature > b->signature) - (a->signature < b->signature);
}

/* R8 says once that a method is synthesized or an outline, after any one of its lines. */
static void spread_marks(struct mapped_method *methods, size_t count)
{
    qsort(methods, count, sizeof *methods, compare_by_signature);
    for (size_t first = 0, end; first < count; first = end) {
        bool synthesized = false, outline = false;
        for (end = first; end < count && !compare_by_signature(methods + first, methods + end);
             end++) {
            outline |= methods[end].outline;
            synthesized |= methods[end].synthesized || outline;
        }
        for (size_t i = first; i < end; i++) {
            methods[i].outline = outline;
            methods[i].synthesized = synthesized;
        }
    }
}

static void sort_methods(struct mapped_method *methods, size_t count)
{
    bool marked = false;
    for (size_t i = 0; i < count; i++)
        marked |= methods[i].synthesized || methods[i].outline;
    if (marked)
        spread_marks(methods, count);
    qsort(methods, count, sizeof *methods, compare_by_order);
}

bool mapping_index(struct shake_mapping *mapping)
{
    mapping->files = calloc(mapping->class_count + 1, sizeof *mapping->files);
    if (!mapping->files)
        return false;
    for (size_t i = 0; i < mapping->class_count; i++) {
        const struct mapped_class *class = &mapping->classes[i];
        if (class->method_count > 0)
            sort_methods(mapping->methods + class->first_method, class->method_count);
        if (class->file)
            mapping->files[mapping->file_count++] = (struct class_file){class->name, class->file};
    }
    qsort(mapping->files, mapping->file_count, sizeof *mapping->files, compare_files);
    if (mapping->class_count > 0)
        qsort(mapping->classes, mapping->class_count, sizeof *mapping->classes, compare_classes);
    return true;
}

static int compare_to_class(const void *name, const void *class)
{
    return slice_compare(*(const struct slice *)name,
                         ((const struct mapped_class *)class)->new_name);
}

static int compare_to_method(const void *name, const void *method)
{
    return slice_compare(*(const struct slice *)name,
                         ((const struct mapped_method *)method)->new_name);
}

const struct mapped_class *mapping_find_class(const struct shake_mapping *mapping,
                                              struct slice new_name)
{
    if (mapping->class_count == 0)
        return NULL;
    return bsearch(&new_name, mapping->classes, mapping->class_count, sizeof *mapping->classes,
                   compare_to_class);
}

struct method_run mapping_find_methods(const struct shake_mapping *mapping,
                                       const struct mapped_class *class, struct slice new_name)
{
    if (class->method_count == 0)
        return (struct method_run){0};
    const struct mapped_method *first = mapping->methods + class->first_method;
    const struct mapped_method *found =
        bsearch(&new_name, first, class->method_count, sizeof *first, compare_to_method);
    struct method_run run = {found, found};
    while (found && run.start > first && slice_equals(new_name, run.start[-1].new_name))
        run.start--;
    while (found && run.end < first + class->method_count &&
           slice_equals(new_name, run.end->new_name))
        run.end++;
    return run;
}

const char *mapping_find_file(const struct shake_mapping *mapping, const char *class_name)
{
    struct class_file key = {.class_name = class_name};
    const struct class_file *found =
        bsearch(&key, mapping->files, mapping->file_count, sizeof key, compare_files);
    return found ? found->file : NULL;
}
