/* Finds the parts of a Java stack trace in a line of text. */
#include "trace_line.h"

/* Obfuscators use nearly any character in a name. */
static const char *skip_name(const char *at, const char *end)
{
    while (at < end && !strchr(" \t:;()[]\"", *at))
        at++;
    return at;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static bool is_word_character(char byte)
{
    return is_digit(byte) || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Google Play services puts parentheses inside the file name. */
static const char *find_closing(const char *open, const char *end)
{
    size_t depth = 0;
    for (const char *at = open; at < end; at++) {
        depth += *at == '(';
        if (*at == ')' && --depth == 0)
            return at;
    }
    return slice_find_last((struct slice){open, end}, ')');
}

static bool read_location(struct trace_frame *frame, const char *open, const char *end)
{
    frame->close = find_closing(open, end);
    if (!frame->close)
        return false;
    frame->file = (struct slice){open + 1, frame->close};
    struct slice digits = slice_after_last(frame->file, ':');
    const char *colon = digits.start - 1;
    frame->has_line =
        colon != open && slice_take_number(&digits, &frame->line) && slice_length(digits) == 0;
    if (frame->has_line)
        frame->file.end = colon;
    else
        frame->line = 0;
    return true;
}

bool trace_find_frame(struct slice line, struct trace_frame *frame)
{
    for (const char *at = line.start; (at = memmem(at, (size_t)(line.end - at), "at", 2)); at++) {
        const char *start = skip_blanks(at + 2, line.end);
        if (start == at + 2 || (at > line.start && is_word_character(at[-1])))
            continue;
        struct slice name =
            slice_after_last((struct slice){start, skip_name(start, line.end)}, '/');
        const char *dot = slice_find_last(name, '.'), *open = skip_blanks(name.end, line.end);
        if (!dot || open == line.end || *open != '(')
            continue;
        *frame = (struct trace_frame){at, {name.start, dot}, .method = {dot + 1, name.end}};
        return read_location(frame, open, line.end);
    }
    return false;
}

/* After "Caused by: ", a thread's quoted name, a logger's tag, or the gap between two columns. */
static bool may_start_exception(struct slice line, const char *at)
{
    const char *before = at;
    while (before > line.start && is_blank(before[-1]))
        before--;
    if (before == line.start || at - before > 1)
        return true;
    return before < at && (before[-1] == ':' || before[-1] == '"');
}

static bool may_end_exception(struct slice line, const char *at)
{
    return skip_blanks(at, line.end) == line.end || *at == ':' || *at == ']';
}

bool trace_find_exception(struct slice line, const char *from, struct slice *class_name)
{
    while (from < line.end) {
        struct slice word = {from, skip_name(from, line.end)};
        from = word.end + (word.end == word.start);
        if (word.end > word.start && may_start_exception(line, word.start) &&
            may_end_exception(line, word.end) && !slice_equals(word, "Suppressed")) {
            *class_name = word;
            return true;
        }
    }
    return false;
}
