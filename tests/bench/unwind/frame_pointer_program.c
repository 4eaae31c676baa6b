/* A program built with frame pointers, in which the simplest walk of all can be timed: it grows,
 * copies and frees random expression trees, so that its stacks keep changing. */
#include <stdio.h>
#include <stdlib.h>

struct node {
    struct node *left, *right;
};

static struct node *grow(int size);

static struct node *join(struct node *left, struct node *right)
{
    struct node *node = malloc(sizeof *node);
    if (!node)
        abort();
    *node = (struct node){left, right};
    return node;
}

static struct node *copy(const struct node *tree)
{
    return tree ? join(copy(tree->left), copy(tree->right)) : NULL;
}

static struct node *grow_unary(int size)
{
    return join(grow(size - 1), NULL);
}

static struct node *grow_binary(int size)
{
    int left = (int)(random() % size);
    return join(grow(left), grow(size - 1 - left));
}

static struct node *grow_square(int size)
{
    struct node *factor = grow(size / 2 - 1);
    return join(factor, copy(factor));
}

static struct node *grow(int size)
{
    static struct node *(*const forms[])(int) = {grow_unary, grow_binary, grow_binary, grow_square};
    return size > 0 ? forms[random() % 4](size) : NULL;
}

static long release(struct node *tree)
{
    long count = tree ? 1 + release(tree->left) + release(tree->right) : 0;
    free(tree);
    return count;
}

int main(void)
{
    long nodes = 0;
    while (nodes < 1000000)
        nodes += release(grow(2000));
    printf("%ld\n", nodes);
    return 0;
}
