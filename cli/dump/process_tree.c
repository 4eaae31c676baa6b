/* Processes and their descendants, as /proc lists them. */
#include "process_tree.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct kinship {
    pid_t child, parent;
};

char *process_tree_status(pid_t pid, const char *field)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid), *status = NULL;
    g_autofree char *label = g_strdup_printf("\n%s:\t", field);
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;
    return line ? g_strndup(line + strlen(label), strcspn(line + strlen(label), "\n")) : NULL;
}

/* The last on its line, or 0. */
static pid_t number_in_status(pid_t pid, const char *field)
{
    g_autofree char *numbers = process_tree_status(pid, field);
    return numbers ? (pid_t)strtol(strrchr(numbers, '\t') ?: numbers, NULL, 10) : 0;
}

bool process_tree_is_alive(pid_t pid)
{
    g_autofree char *state = process_tree_status(pid, "State");
    return state && ((*state != 'Z' && *state != 'X') || number_in_status(pid, "Threads") > 1);
}

pid_t process_tree_inner_id(pid_t pid)
{
    return number_in_status(pid, "NStgid") ?: pid;
}

bool process_tree_has(const GArray *pids, pid_t pid)
{
    for (guint i = 0; pids && i < pids->len; i++)
        if (g_array_index(pids, pid_t, i) == pid)
            return true;
    return false;
}

/* A /proc that belongs to an outer pid namespace lists other numbers than kill takes. */
static GArray *list_kinships(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct kinship));
    g_autofree char *self = g_file_read_link("/proc/self", NULL);
    g_autoptr(GDir) folder =
        self && strtol(self, NULL, 10) == getpid() ? g_dir_open("/proc", 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        struct kinship kinship = {.child = (pid_t)strtol(name, NULL, 10)};
        if (kinship.child > 0 && (kinship.parent = number_in_status(kinship.child, "PPid")))
            g_array_append_val(all, kinship);
    }
    return all;
}

/* Each kinship is used once, since reused ids could make a circle of them. */
static void add_family(GArray *tree, pid_t pid, GArray *all, const GArray *left_out)
{
    g_array_append_val(tree, pid);
    for (guint i = 0; i < all->len; i++) {
        struct kinship *kinship = &g_array_index(all, struct kinship, i);
        if (kinship->parent != pid || process_tree_has(left_out, kinship->child))
            continue;
        kinship->parent = 0;
        if (process_tree_is_alive(kinship->child))
            add_family(tree, kinship->child, all, left_out);
    }
}

GArray *process_tree_list(pid_t root, const GArray *left_out)
{
    g_autoptr(GArray) all = list_kinships();
    GArray *tree = g_array_new(FALSE, FALSE, sizeof(pid_t));
    add_family(tree, root, all, left_out);
    return tree;
}
