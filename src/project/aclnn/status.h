// How an aclnn call fails: its body throws Refusal, and `guarded` turns that into the vendor's status.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <mutex>
#include <set>

#include "project/refusal.h"

namespace ascrig::aclnn {

using project::Refusal;

// A failure is kept for aclGetRecentErrMsg, and is a warning. What is not modelled ends the program.
int32_t guarded(const char* function, const std::function<void()>& body);

template <class... Arguments>
void require(bool condition, fmt::format_string<const Arguments&...> cause, const Arguments&... arguments) {
    if (!condition) throw Refusal(ACLNN_ERR_PARAM_INVALID, fmt::format(cause, arguments...));
}

template <class T>
T& non_null(T* pointer, std::string_view name) {
    if (pointer == nullptr) throw Refusal(ACLNN_ERR_PARAM_NULLPTR, fmt::format("{} is null", name));
    return *pointer;
}

// The objects of one kind that the program has made and not destroyed.
template <class T>
struct Living {
    std::mutex mutex;
    std::set<const T*> objects;

    // Never destroyed, since static destructors may destroy objects.
    static Living& all() {
        static auto* const kAll = new Living;
        return *kAll;
    }

    static T* add(T* object) {
        const std::scoped_lock lock(all().mutex);
        all().objects.insert(object);
        return object;
    }
    static bool has(const T* object) {
        const std::scoped_lock lock(all().mutex);
        return all().objects.contains(object);
    }
    static bool remove(const T* object) {
        const std::scoped_lock lock(all().mutex);
        return all().objects.erase(object) != 0;
    }
};

}  // namespace ascrig::aclnn
