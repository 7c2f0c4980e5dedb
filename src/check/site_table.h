// A table whose keys are told apart mostly by their call site, found in a few nanoseconds.
#pragma once

#include <memory>
#include <vector>

namespace ascrig::check {

template <class Key, class Value>
class SiteTable {
public:
    struct Entry {
        Key key;
        Value value;
        std::unique_ptr<Entry> next;
    };

    // Calls added(entry) if the entry is new. Entries never move.
    template <class Added>
    Entry& find(const Key& key, Added&& added) {
        if (key.site >= by_site_.size()) by_site_.resize(key.site + key.site / 2 + 1);
        std::unique_ptr<Entry>* link = &by_site_[key.site];
        while (*link && !((*link)->key == key)) link = &(*link)->next;
        if (!*link) {
            *link = std::make_unique<Entry>(Entry{key, {}, nullptr});
            added(**link);
        }
        return **link;
    }

private:
    std::vector<std::unique_ptr<Entry>> by_site_;
};

}  // namespace ascrig::check
