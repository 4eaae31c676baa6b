// Input for the C++ compilers: instantiates standard containers and algorithms SCALE times.
#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

template <int N> struct Item {
    std::string name;
    int weights[N];
    bool operator<(const Item &other) const { return name < other.name; }
};

template <int N> std::size_t tally(const std::vector<std::string> &names)
{
    std::map<std::string, std::vector<Item<N>>> groups;
    std::unordered_map<std::string, Item<N>> latest;
    for (const auto &name : names) {
        groups[name.substr(0, N)].push_back({name, {N}});
        latest[name] = {name + std::to_string(N), {}};
    }
    for (auto &group : groups)
        std::stable_sort(group.second.begin(), group.second.end());
    return groups.size() + latest.size() + tally<N - 1>(names);
}

template <> std::size_t tally<0>(const std::vector<std::string> &) { return 0; }

std::size_t tally_all(const std::vector<std::string> &names) { return tally<SCALE>(names); }
