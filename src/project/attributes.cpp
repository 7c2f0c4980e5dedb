#include <cstring>

#include "exe_graph/runtime/runtime_attrs.h"

namespace ascrig::project {
namespace {

// At least one zero byte follows, which ends a string.
void append(AttributeValue& words, const void* data, size_t bytes) {
    const size_t start = words.size();
    words.resize(start + bytes / sizeof(uint64_t) + 1);
    if (bytes != 0) std::memcpy(&words[start], data, bytes);
}

AttributeValue from_bytes(const void* data, size_t bytes) {
    AttributeValue words;
    append(words, data, bytes);
    return words;
}

template <class T>
AttributeValue from_list(const std::vector<T>& items) {
    AttributeValue words{items.size()};
    append(words, items.data(), items.size() * sizeof(T));
    return words;
}

}  // namespace

AttributeValue attribute_value(bool value) { return from_bytes(&value, sizeof value); }
AttributeValue attribute_value(int64_t value) { return from_bytes(&value, sizeof value); }
AttributeValue attribute_value(float value) { return from_bytes(&value, sizeof value); }
AttributeValue attribute_value(const char* value) {
    return from_bytes(value, value == nullptr ? 0 : std::strlen(value));
}
AttributeValue attribute_value(const std::vector<int64_t>& values) { return from_list(values); }
AttributeValue attribute_value(const std::vector<float>& values) { return from_list(values); }

AttributeValue attribute_value(const std::vector<bool>& values) {
    return from_list(std::vector<uint8_t>(values.begin(), values.end()));
}

AttributeValue attribute_value(const std::vector<std::vector<int64_t>>& values) {
    AttributeValue words(1 + values.size());
    words[0] = values.size();
    for (size_t at = 0; at < values.size(); ++at) {
        words[1 + at] = words.size();
        const AttributeValue list = from_list(values[at]);
        words.insert(words.end(), list.begin(), list.end());
    }
    return words;
}

}  // namespace ascrig::project
