#include "machine/sites.h"

#include <execinfo.h>
#include <ucontext.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "machine/source_lines.h"

namespace ascrig::machine {
namespace {

struct SiteTable {
    struct Site {
        const std::vector<uintptr_t>* return_addresses;
        std::optional<std::vector<report::SourceLine>> lines;
    };

    // Recursive, for a signal handler that interrupts a thread that holds it.
    std::recursive_mutex mutex;
    std::map<std::vector<uintptr_t>, SiteId> ids;
    std::vector<Site> sites;
};

// Never destroyed: reports are written while the process exits.
SiteTable& table() {
    static auto* const instance = new SiteTable;
    return *instance;
}

std::vector<uintptr_t> to_addresses(void* const* frames, int count) {
    std::vector<uintptr_t> addresses(count);
    std::transform(frames, frames + count, addresses.begin(),
                   [](void* frame) { return reinterpret_cast<uintptr_t>(frame); });
    return addresses;
}

uintptr_t interrupted_address(const void* context) {
    const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    return registers.gregs[REG_RIP];
#else
    return registers.pc;
#endif
}

// Code built with -mbranch-protection keeps a signature in the upper bits of the return addresses on its stack.
uintptr_t without_signature(uintptr_t return_address) {
#if defined(__aarch64__)
    // XPACLRI, in the spelling that processors with no signatures take as doing nothing.
    asm("mov x30, %0\n\thint 7\n\tmov %0, x30" : "+r"(return_address) : : "x30");
#endif
    return return_address;
}

}  // namespace

SiteId intern_site(std::vector<uintptr_t> return_addresses) {
    SiteTable& sites = table();
    const std::lock_guard lock(sites.mutex);
    const auto [entry, is_new] = sites.ids.try_emplace(std::move(return_addresses), sites.sites.size() + 1);
    if (is_new) sites.sites.push_back({&entry->first, std::nullopt});
    return entry->second;
}

SiteId site_of_return_address(const void* return_address) {
    return return_address == nullptr ? 0 : intern_site({reinterpret_cast<uintptr_t>(return_address)});
}

SiteId site_called_from(const void* return_address, SiteId outer) {
    SiteTable& sites = table();
    const std::lock_guard lock(sites.mutex);
    std::vector<uintptr_t> addresses = outer != 0 ? *sites.sites[outer - 1].return_addresses : std::vector<uintptr_t>{};
    addresses.insert(addresses.begin(), reinterpret_cast<uintptr_t>(return_address));
    return intern_site(std::move(addresses));
}

SiteId host_site() {
    void* frames[kDeepestUnwind];
    return intern_site(to_addresses(frames, backtrace(frames, kDeepestUnwind)));
}

InterruptedStack::InterruptedStack(const void* context) {
    std::array<void*, kDeepestUnwind> all{};
    void** const end = all.data() + backtrace(all.data(), kDeepestUnwind);
    frames_[0] = reinterpret_cast<void*>(interrupted_address(context));
    void** const first = std::find(all.data(), end, frames_[0]);
    std::copy(first, end, frames_.begin());
    count_ = std::max(1, static_cast<int>(end - first));
}

SiteId InterruptedStack::site() const {
    std::vector<uintptr_t> addresses = to_addresses(frames_.data(), count_);
    // Every other address is a return address, which is looked up one byte earlier.
    if (!addresses.empty()) ++addresses.front();
    return intern_site(std::move(addresses));
}

std::vector<report::SourceLine> source_lines(SiteId site) {
    if (site == 0) return {};
    SiteTable& sites = table();
    const std::lock_guard lock(sites.mutex);
    SiteTable::Site& entry = sites.sites[site - 1];
    if (!entry.lines) entry.lines = user_lines(*entry.return_addresses);
    return *entry.lines;
}

SiteId SiteCache::intern(const Frame* first, const std::byte* stack_top) {
    std::vector<uintptr_t> addresses;
    walk(first, stack_top, [&](uintptr_t address) { addresses.push_back(without_signature(address)); });
    return intern_site(std::move(addresses));
}

std::string describe_site(SiteId site) {
    const std::vector<report::SourceLine> lines = source_lines(site);
    if (lines.empty()) return "";
    const std::string& path = lines.front().file;
    return " at " + path.substr(path.rfind('/') + 1) + ":" + std::to_string(lines.front().line);
}

}  // namespace ascrig::machine
