#include "driver/apis.h"

#include <algorithm>

namespace ascrig::driver {
namespace {

class Table {
public:
    Table() {
#define ASCRIG_APIS(family, scope, chips, names) add(family, scope, chips, split_at(names, " "));
#define ASCRIG_LEFT_OUT(name, chips) add("Left out", "", chips, {name}), mark_absent(name);
#define ASCRIG_LACKS(names, what, argument_counts) add_gap(names, what, argument_counts);
#define ASCRIG_REFUSES(names, what) add_gap(names, what, "");
#define ASCRIG_ABSENT(name) mark_absent(name);
#include "driver/apis.def"
        // The gaps come after their APIs.
#include "driver/api_gaps.def"
#undef ASCRIG_APIS
#undef ASCRIG_LEFT_OUT
#undef ASCRIG_LACKS
#undef ASCRIG_REFUSES
#undef ASCRIG_ABSENT
    }

    std::vector<Api> apis;
    Words other_gaps;

private:
    void add(std::string_view family, std::string_view scope, std::string_view chips,
             const std::vector<std::string_view>& names) {
        for (const std::string_view name : names) apis.push_back({family, scope, name, split_at(chips, " ")});
    }

    static bool is_called(const Api& api, std::string_view full_name) {
        return full_name.ends_with(api.name) && api.full_name() == full_name;
    }

    void mark_absent(std::string_view full_name) {
        for (Api& api : apis) {
            if (is_called(api, full_name)) api.coverage = Coverage::absent;
        }
    }

    void add_gap(std::string_view full_names, std::string what, std::string_view argument_counts) {
        // Some messages are completed when they are given.
        for (size_t at = what.find("{}"); at != what.npos; at = what.find("{}")) what.replace(at, 2, "...");
        if (full_names.empty()) other_gaps.push_back(what);
        for (const std::string_view full_name : split_at(full_names, " ")) {
            // A function that only stops gives its own name.
            if (what == full_name) return mark_absent(full_name);
            for (Api& api : apis) {
                if (!is_called(api, full_name) || api.coverage == Coverage::absent) continue;
                api.coverage = Coverage::partly;
                api.gaps.push_back(what);
                for (const std::string_view count : split_at(argument_counts, " ")) api.lacking_counts.push_back(count);
            }
        }
    }
};

const Table& table() {
    static const Table the_table;
    return the_table;
}

}  // namespace

bool Api::is_on(std::string_view chip) const { return std::ranges::find(chips, chip) != chips.end(); }

std::span<const Api> all_apis() { return table().apis; }

std::vector<const Api*> apis_named(std::string_view name) {
    std::vector<const Api*> found;
    for (const Api& api : all_apis()) {
        if (api.name == name) found.push_back(&api);
    }
    return found;
}

const Words& other_gaps() { return table().other_gaps; }

}  // namespace ascrig::driver
