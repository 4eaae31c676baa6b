// Usage: containers KEPT DROPPED. Allocates that many blocks through the C++ library's templates.
#include <array>
#include <cstdlib>
#include <list>

using Blocks = std::list<std::array<char, 88>>; // 104 bytes a node

static void keep(Blocks *blocks, long count)
{
    while (count--)
        blocks->emplace_back();
}

static void drop(long count)
{
    while (count--)
        Blocks(1).clear();
}

int main(int, char **arguments)
{
    static Blocks blocks;
    drop(strtol(arguments[2], nullptr, 10));
    keep(&blocks, strtol(arguments[1], nullptr, 10));
    quick_exit(0); // so that the blocks are still held
}
