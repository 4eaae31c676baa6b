/* Counts words on the Boehm collector, and has a rooting bug that an ordinary run never shows: the
 * program ends before the first collection. Build it with -DFIXED to mend it. */
#include <gc.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_WORDS = 64
};

struct word {
    const char *text;
    int count;
};

static struct word *words;
static int word_count;

static struct word *new_table(void)
{
#ifdef FIXED
    return GC_MALLOC(MAX_WORDS * sizeof(struct word));
#else
    /* The bug: the collector does not look for pointers in atomic memory. */
    return GC_MALLOC_ATOMIC(MAX_WORDS * sizeof(struct word));
#endif
}

static void count_word(const char *start, size_t length)
{
    const char *text = GC_STRNDUP(start, length);
    int i = 0;
    while (i < word_count && strcmp(words[i].text, text) != 0)
        i++;
    if (i == word_count)
        words[word_count++] = (struct word){text, 0};
    words[i].count++;
}

static void count_line(const char *line)
{
    while (*line) {
        size_t length = strcspn(line, " ");
        count_word(line, length);
        line += length + strspn(line + length, " ");
    }
}

int main(void)
{
    enum {
        DISTINCT_WORDS = 13
    };
    GC_INIT();
    words = new_table();
    count_line("a pointer that the collector cannot see");
    count_line("is a pointer to an object that the collector can free");
    if (word_count != DISTINCT_WORDS) {
        fprintf(stderr, "wrong count: %d distinct words\n", word_count);
        return 1;
    }
    printf("%d distinct words\n", word_count);
    return 0;
}
