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

    // Adds an entry with a default value if there is none. Entries never move.
    [[gnu::always_inline]] Entry& find(const Key& key) {
        for (Entry* entry = key.site < by_site_.size() ? by_site_[key.site].get() : nullptr; entry != nullptr;
             entry = entry->next.get()) {
            if (entry->key == key) return *entry;
        }
        return add(key);
    }

private:
    [[gnu::noinline]] Entry& add(Key key) {
        if (key.site >= by_site_.size()) by_site_.resize(key.site + key.site / 2 + 1);
        std::unique_ptr<Entry>& first = by_site_[key.site];
        first = std::make_unique<Entry>(Entry{key, {}, std::move(first)});
        return *first;
    }

    std::vector<std::unique_ptr<Entry>> by_site_;
};

}  // namespace ascrig::check
