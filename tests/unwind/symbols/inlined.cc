/* Optimised C++ for the symbolizer to read: templates, lambdas and deep chains of inlined calls. */
#include <algorithm>
#include <cstdio>
#include <vector>

namespace shop
{
class Basket
{
    std::vector<int> prices;

  public:
    void add(int price)
    {
        prices.push_back(price);
    }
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
        basket.add(i * 7 % 31);
    std::printf("%d\n", basket.dearest(argc));
}
