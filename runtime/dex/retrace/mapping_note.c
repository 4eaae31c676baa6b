/* Reads the comments in which R8 adds facts to a mapping. */
#include "mapping_note.h"

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

bool note_take(struct slice *note, struct slice *value)
{
    while (note->start < note->end && is_one_of(*note->start, " \t,:{["))
        note->start++;
    if (note->start == note->end)
        return false;

    char first = *note->start++;
    if (first == '}' || first == ']')
        return false;
    bool quoted = first == '"' || first == '\'';
    const char *at = note->start;
    while (at < note->end && (quoted ? *at != first : !is_one_of(*at, " \t,:}]")))
        at += *at == '\\' && at + 1 < note->end ? 2 : 1;
    *value = (struct slice){quoted ? note->start : note->start - 1, at};
    note->start = quoted && at < note->end ? at + 1 : at;
    return true;
}

bool note_seek(struct slice *note, const char *key)
{
    while (note->start < note->end) {
        struct slice word;
        if (note_take(note, &word) && slice_equals(word, key)) {
            *note = slice_trim(*note);
            if (slice_take(note, ":"))
                return true;
        }
    }
    return false;
}

/* A condition reads throws(Ljava/lang/NullPointerException;). */
static bool condition_holds(struct slice condition, struct slice thrown)
{
    if (!slice_take(&condition, "throws(L") || !slice_ends_with(condition, ";)") ||
        slice_length(condition) - 2 != slice_length(thrown))
        return false;
    for (size_t i = 0; i < slice_length(thrown); i++)
        if (thrown.start[i] != (condition.start[i] == '/' ? '.' : condition.start[i]))
            return false;
    return true;
}

static uint32_t frames_removed_by(struct slice comment, struct slice thrown)
{
    struct slice conditions = comment, actions = comment, value;
    if (!note_seek(&conditions, "conditions") || !note_seek(&actions, "actions"))
        return 0;
    while (note_take(&conditions, &value))
        if (!condition_holds(value, thrown))
            return 0;

    uint32_t total = 0, count;
    while (note_take(&actions, &value))
        if (slice_take(&value, "removeInnerFrames(") && slice_take_number(&value, &count))
            total += count;
    return total;
}

uint32_t note_frames_to_remove(const char *note, struct slice thrown)
{
    uint32_t total = 0;
    for (const char *end; (end = strchr(note, '\n')); note = end + 1)
        total += frames_removed_by((struct slice){note, end}, thrown);
    return total;
}

bool note_outline_caller_line(const char *note, uint32_t *line)
{
    struct slice positions = slice_of(note), key, value;
    if (!note_seek(&positions, "positions"))
        return false;
    uint32_t outline_line;
    while (note_take(&positions, &key) && note_take(&positions, &value))
        if (slice_take_number(&key, &outline_line) && outline_line == *line)
            return slice_take_number(&value, line);
    return false;
}
