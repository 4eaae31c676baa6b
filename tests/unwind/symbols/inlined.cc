/* Optimised C++ for the symbolizer to read: templates, lambdas and deep chains of inlined calls. */
#include <algorithm>
#include <cstdio>
#include <vector>

namespace shop
{
struct Basket {
    std::vector<int> prices;
    __attribute__((noinline)) int dearest(int discount);
};

int Basket::dearest(int discount)
{
    std::sort(prices.begin(), prices.end(), [](int a, int b) { return a > b; });
    return prices.at(0) - discount;
}
} // namespace shop

int main(int argc, char **)
{
    shop::Basket basket;
    for (int i = 0; i < argc * 100; i++)
        basket.prices.push_back(i * 7 % 31);
    std::printf("%d\n", basket.dearest(argc));
}
