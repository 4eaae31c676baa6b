/* All that is known of test frameworks. */
#include "tests.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_SIZE = 16 << 20
};

/* A test is the first frame with a file inside its runner's that is not the framework's own. These
 * are extended globs for "FILE:FUNCTION". */
static const struct framework {
    const char *runner, *own;
    const char *member_mark; /* between a class and its test */
} frameworks[] = {
    {"*/minitest/test.rb:*", "*/minitest/*.rb:*", "#"},
    {"*/test/unit/testcase.rb:run_test", "*/test/unit/*.rb:*", "#"},
    {"*/rspec/core/example.rb:*", "*/rspec/core/*.rb:*", "#"},
    {"*/_pytest/python.py:pytest_pyfunc_call", "*/_pytest/*", "::"},
    {"*/unittest/case.py:_callTestMethod", "*/unittest/*.py:*", "."},
    {"*:test_code", "*/testthat/R/*", ""},
    {"*/busted/core.lua:*", "@(*/busted/*|\\[C\\]:*)", ""},
    {"*:org.junit.*.invoke*", "*:@(org.junit|java.lang|jdk.internal|sun.reflect).*", ""},
};

/* The lines that open a test by its function or by its description, and those that open a class. */
static const char TEST_FUNCTION[] = "^\\s*(?:async\\s+)?def\\s+(\\w+[?!]?)";
static const char TEST_DESCRIPTION[] = "^\\s*(?:it|specify|test|test_that)\\W*?([\"'])(.+?)\\1";
static const char CLASS[] = "^\\s*(?:class|module)\\s+([\\w:]*\\w)";

/* How a report begins to describe a failed test. The one group that matches is its name. */
static const char FAILURE[] =
    "^ *\\d+\\) (?:Failure|Error):\\r?\\n(\\S.*?)(?: \\[.*\\])?:\\r?$|" /* minitest */
    "^(?:Failure|Error): (\\S.*?\\([\\w:]+\\))|"                        /* test-unit */
    "^  \\d+\\) (\\S.*?)\\r?\\n +(?:Failure/Error|Got \\d+ failures)|"  /* RSpec */
    "^_+ (?!_ )(\\S.*?) _+\\r?$|"                                       /* pytest */
    "^(?:FAIL|ERROR): (\\S+ \\(\\S+\\))|"                               /* unittest */
    "^(?:──|--) (?:Failure|Error) \\(.*?\\): (.+?)(?: (?:─|-)+)?\\r?$|" /* testthat */
    "^(?:Failure|Error) (?:→|->) .*\\n(.+?)\\r?$|"                      /* busted */
    "^\\d+\\) (\\S+\\([\\w.$]+\\))\\r?$|"                               /* JUnit 4 */
    "^not ok \\d+ (?:- )?(?!.*# TODO)(.+?)\\r?$";                       /* TAP */

static bool matches(const char *glob, const struct result_frame *frame)
{
    g_autofree char *place = g_strconcat(frame->file ?: "", ":", frame->function ?: "", NULL);
    return frame->kind == RESULT_FRAME_MANAGED && fnmatch(glob, place, FNM_EXTMATCH) == 0;
}

static const struct result_frame *find_test(const struct results *results,
                                            struct result_stack stack,
                                            const struct framework *framework)
{
    const struct result_frame *outermost = NULL;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const struct result_frame *frame = results_frame(results, stack.frames[i]);
        if (frame->kind != RESULT_FRAME_MANAGED)
            continue;
        if (outermost && matches(framework->runner, frame))
            return outermost;
        if (frame->file && !matches(framework->own, frame))
            outermost = frame;
    }
    return NULL;
}

const struct result_frame *tests_running_frame(const struct results *results,
                                               struct result_stack stack)
{
    const struct result_frame *test = NULL;
    for (size_t i = 0; !test && i < G_N_ELEMENTS(frameworks); i++)
        test = find_test(results, stack, &frameworks[i]);
    return test;
}

static char **read_lines(const char *path)
{
    struct stat status;
    g_autofree char *text = NULL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    return g_strsplit(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), "\n", -1);
}

/* The text of the pattern's last group in `line`, or null. */
static char *capture(const char *pattern, const char *line)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, line, 0, &match))
        return NULL;
    return g_match_info_fetch(match, g_regex_get_capture_count(regex));
}

/* The number of the nearest line above that is indented less, or 0. */
static uint32_t enclosing_line(char **lines, uint32_t number)
{
    size_t indent = strspn(lines[number - 1], " \t");
    while (--number > 0) {
        const char *line = lines[number - 1];
        size_t own = strspn(line, " \t");
        if (own < indent && !strchr("#\r", line[own])) /* which finds the end of a blank line too */
            break;
    }
    return number;
}

static void read_name(struct results *results, char **lines, const char *member_mark,
                      struct result_test *test)
{
    uint32_t number = test->line;
    for (; number; number = enclosing_line(lines, number)) {
        g_autofree char *description = capture(TEST_DESCRIPTION, lines[number - 1]);
        g_autofree char *function = capture(TEST_FUNCTION, lines[number - 1]);
        if (description) {
            *test = (struct result_test){results_intern(results, description), test->file, number};
            return;
        }
        if (function && g_strcmp0(function, test->name) == 0)
            break;
    }
    if (number)
        test->line = number;
    while (number && (number = enclosing_line(lines, number))) {
        g_autofree char *class = capture(CLASS, lines[number - 1]);
        if (class) {
            g_autofree char *name = g_strconcat(class, member_mark, test->name, NULL);
            test->name = results_intern(results, name);
            return;
        }
    }
}

struct result_test tests_name_running(struct results *results, struct result_stack stack)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++) {
        const struct result_frame *frame = find_test(results, stack, &frameworks[i]);
        if (!frame)
            continue;
        struct result_test test = {frame->function ?: "(unnamed)", frame->file, frame->line};
        g_auto(GStrv) lines = read_lines(frame->file);
        if (lines && frame->line <= g_strv_length(lines))
            read_name(results, lines, frameworks[i].member_mark, &test);
        return test;
    }
    return (struct result_test){0};
}

static GMatchInfo *match_failures(const char *output)
{
    g_autoptr(GRegex) regex = g_regex_new(FAILURE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    GMatchInfo *match;
    g_regex_match(regex, output, 0, &match);
    return match;
}

static char *failed_name(const GMatchInfo *match)
{
    return g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
}

const char *tests_find_failure(const char *output, const char *usual)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) old = match_failures(usual);
    for (; g_match_info_matches(old); g_match_info_next(old, NULL))
        g_hash_table_add(known, failed_name(old));

    g_autoptr(GMatchInfo) match = match_failures(output);
    for (int start; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = failed_name(match);
        if (!g_hash_table_contains(known, name) && g_match_info_fetch_pos(match, 0, &start, NULL))
            return output + start;
    }
    return NULL;
}

void tests_list_failed(struct results *results, const char *output, GPtrArray *names)
{
    g_autoptr(GMatchInfo) match = match_failures(output);
    for (; g_match_info_matches(match) && names->len < TESTS_MAX_FAILED;
         g_match_info_next(match, NULL)) {
        g_autofree char *text = failed_name(match);
        char *name = (char *)results_intern(results, text);
        for (unsigned number = 2; g_ptr_array_find(names, name, NULL); number++) {
            g_autofree char *numbered = g_strdup_printf("%s [%u]", text, number);
            name = (char *)results_intern(results, numbered);
        }
        g_ptr_array_add(names, name);
    }
}
