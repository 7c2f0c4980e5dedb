#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "comm/segment_layout.h"
#include "machine/findings.h"

namespace ascrig::comm {
namespace {

using namespace std::chrono_literals;
using report::Rule;

constexpr uint64_t kRingBytes = 4 * kSegmentAlignment;
constexpr uint64_t kControlBytes = kSegmentAlignment + uint64_t{kMostRanks} * kMostRanks * kRingBytes;

struct Registry {
    std::mutex mutex;
    std::map<RootInfo::Token, std::weak_ptr<Segment>> opened;
    std::map<RootInfo::Token, std::shared_ptr<Segment>> offered;  // made here, and not yet joined by all
    pid_t owner = getpid();
};

// A forked process must not share its parent's descriptors: its ranks would seem to live as long as the parent.
Registry& registry() {
    static std::atomic<Registry*> current = new Registry;
    if (Registry* seen = current; seen->owner != getpid()) current.compare_exchange_strong(seen, new Registry);
    return *current;
}

[[noreturn]] void fail_system_call(const char* what) {
    throw JoinFailure{Rule::acl_error,
                      fmt::format("cannot {} the ranks' shared memory: {}", what, std::strerror(errno))};
}

// A process holds a lock on the byte of each of its ranks, which ends when it does.
flock seat_lock(uint32_t rank) {
    return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = rank, .l_len = 1, .l_pid = 0};
}

}  // namespace

std::string Terms::describe() const {
    return fmt::format("{} ranks of {} with HCCL_BUFFSIZE={}", ranks, chip, window_bytes >> 20);
}

std::string describe_disagreement(uint32_t rank, const Terms& terms, uint32_t other_rank, const Terms& other_terms) {
    return fmt::format("rank {} asks for {}, and rank {} for {}", rank, terms.describe(), other_rank,
                       other_terms.describe());
}

std::string describe_absence(const std::vector<uint32_t>& ranks, std::chrono::seconds limit) {
    return fmt::format("{} did not join the domain within HCCL_CONNECT_TIMEOUT={} seconds",
                       machine::describe_ranks(ranks), limit.count());
}

RootInfo Segment::create() {
    static_assert(sizeof(Header) <= kSegmentAlignment && sizeof(Ring) == kRingBytes);
    const int descriptor = memfd_create("ascrig-ranks", MFD_CLOEXEC);
    if (descriptor < 0) fail_system_call("make");
    const auto segment = std::make_shared<Segment>(descriptor);
    if (fchmod(descriptor, S_IRUSR | S_IWUSR) != 0 || ftruncate(descriptor, kControlBytes) != 0)
        fail_system_call("size");
    std::random_device random;
    RootInfo root{RootInfo::kMark, {}, getpid(), descriptor, -1};
    for (uint64_t& word : root.token) word = uint64_t{random()} << 32 | random();
    (new (segment->header_) Header)->token = root.token;
    const std::lock_guard lock(registry().mutex);
    registry().opened[root.token] = registry().offered[root.token] = segment;
    return root;
}

std::shared_ptr<Segment> Segment::open(const RootInfo& root) {
    const std::lock_guard lock(registry().mutex);
    std::erase_if(registry().opened, [](const auto& entry) { return entry.second.expired(); });
    if (auto segment = registry().opened[root.token].lock()) return segment;
    const std::string path = fmt::format("/proc/{}/fd/{}", root.process, root.descriptor);
    struct stat file {};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode) || file.st_uid != geteuid() || file.st_nlink != 0) {
        return nullptr;
    }
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return nullptr;
    RootInfo::Token token{};
    if (pread(descriptor, &token, sizeof token, 0) != sizeof token || token != root.token) {
        close(descriptor);
        return nullptr;
    }
    const auto segment = std::make_shared<Segment>(descriptor);
    registry().opened[root.token] = segment;
    return segment;
}

Segment::Segment(int descriptor) : descriptor_(descriptor) {
    void* mapping = mmap(nullptr, kControlBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
    if (mapping == MAP_FAILED) {
        close(descriptor);
        fail_system_call("map");
    }
    header_ = static_cast<Header*>(mapping);
}

Segment::~Segment() {
    munmap(header_, kControlBytes);
    close(descriptor_);
}

void Segment::refuse(const std::string& message) {
    if (header_->refusal[0] == '\0') message.copy(header_->refusal, sizeof header_->refusal - 1);
    throw JoinFailure{Rule::rank_mismatch, message};
}

void Segment::enter(uint32_t rank, const Terms& terms) {
    const std::lock_guard lock(header_->lock);
    if (header_->terms.ranks == 0) {
        const uint64_t each = 2 * terms.window_bytes + kStatusWindowBytes;
        if (ftruncate(descriptor_, static_cast<off_t>(kControlBytes + terms.ranks * each)) != 0)
            fail_system_call("size");
        header_->terms = terms;
        header_->first_rank = rank;
    }
    if (terms.describe() != header_->terms.describe()) {
        refuse(describe_disagreement(header_->first_rank, header_->terms, rank, terms));
    }
    if (header_->seats[rank].process != 0) refuse(fmt::format("rank {} joins the domain twice", rank));
    flock alive = seat_lock(rank);
    if (fcntl(descriptor_, F_OFD_SETLK, &alive) != 0) fail_system_call("lock");
    header_->seats[rank].process = getpid();
}

void Segment::await_all(std::chrono::seconds limit) {
    for (const auto deadline = std::chrono::steady_clock::now() + limit;; std::this_thread::sleep_for(1ms)) {
        const std::lock_guard lock(header_->lock);
        std::vector<uint32_t> absent;
        std::vector<uint32_t> dead;
        for (uint32_t rank = 0; rank < header_->terms.ranks; ++rank) {
            if (header_->seats[rank].process == 0) {
                absent.push_back(rank);
            } else if (!is_alive(rank)) {
                dead.push_back(rank);
            }
        }
        if (header_->refusal[0] != '\0') throw JoinFailure{Rule::rank_mismatch, header_->refusal};
        if (absent.empty()) break;
        if (std::chrono::steady_clock::now() > deadline) {
            throw JoinFailure{Rule::rank_lost, describe_absence(absent, limit)};
        }
        // A rank that has given up after the same time is no cause.
        if (!dead.empty() && std::chrono::steady_clock::now() + limit / 2 < deadline) {
            throw JoinFailure{Rule::rank_lost,
                              fmt::format("{} ended before {} had joined the domain", machine::describe_ranks(dead),
                                          machine::describe_ranks(absent))};
        }
    }
    const std::lock_guard lock(registry().mutex);
    registry().offered.erase(header_->token);
}

bool Segment::is_in_this_process(uint32_t rank) const { return header_->seats[rank].process == getpid(); }

bool Segment::is_alive(uint32_t rank) const {
    flock held = seat_lock(rank);
    return is_in_this_process(rank) || fcntl(descriptor_, F_OFD_GETLK, &held) != 0 || held.l_type != F_UNLCK;
}

Segment::Ring& Segment::ring(uint32_t from, uint32_t to) const {
    return reinterpret_cast<Ring*>(reinterpret_cast<std::byte*>(header_) + kSegmentAlignment)[from * kMostRanks + to];
}

uint64_t Segment::window_bytes(WindowKind kind) const {
    return kind == WindowKind::status ? kStatusWindowBytes : header_->terms.window_bytes;
}

machine::Window Segment::window(uint32_t rank, WindowKind kind, bool has_unseen_users) {
    const uint64_t bytes = header_->terms.window_bytes;
    return {descriptor_,
            kControlBytes + rank * (2 * bytes + kStatusWindowBytes) + static_cast<unsigned>(kind) * bytes,
            std::shared_ptr<SharedLock>(shared_from_this(), &header_->seats[rank].window_lock),
            has_unseen_users,
            kind != WindowKind::status,
            rank};
}

}  // namespace ascrig::comm
