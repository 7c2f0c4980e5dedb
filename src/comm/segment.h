// The memory that a domain's ranks on one host share: who has joined, their streams, and their windows.
//
// It is a file with no name, so nothing is left behind. Other processes open it through /proc, which only its owner
// may.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "comm/transport.h"
#include "machine/global_memory.h"
#include "report/rule.h"

namespace ascrig::comm {

// What HcclRootInfo holds.
struct RootInfo {
    using Token = std::array<uint64_t, 2>;
    static constexpr uint64_t kMark = 0x3167697263736121;

    uint64_t mark;
    Token token;
    int32_t process;
    int32_t descriptor;
    int32_t launcher_rank;  // of that process under mpirun, or negative
};

// What all ranks of a domain must agree on.
struct Terms {
    uint32_t ranks;
    uint64_t window_bytes;
    char chip[32];

    std::string describe() const;
};

// Why a rank could not join.
struct JoinFailure {
    report::Rule rule;
    std::string message;
};

std::string describe_disagreement(uint32_t rank, const Terms& terms, uint32_t other_rank, const Terms& other_terms);
std::string describe_absence(const std::vector<uint32_t>& ranks, std::chrono::seconds limit);

enum class WindowKind : uint8_t { input, output, status };
inline constexpr unsigned kWindowKinds = 3;

class Segment : public std::enable_shared_from_this<Segment> {
public:
    static constexpr uint64_t kStatusWindowBytes = uint64_t{1} << 20;

    // It stays open in this process until its ranks have joined. These and `enter` throw JoinFailure.
    static RootInfo create();
    // One object for each process. Null if its maker has ended, or is another user's or on another host.
    static std::shared_ptr<Segment> open(const RootInfo& root);

    explicit Segment(int descriptor);
    ~Segment();
    Segment(const Segment&) = delete;
    Segment& operator=(const Segment&) = delete;

    void enter(uint32_t rank, const Terms& terms);
    void await_all(std::chrono::seconds limit);
    bool is_in_this_process(uint32_t rank) const;

    std::unique_ptr<Transport> make_transport(uint32_t rank);
    uint64_t window_bytes(WindowKind kind) const;
    machine::Window window(uint32_t rank, WindowKind kind, bool has_unseen_users);

private:
    struct Header;
    struct Ring;
    class SharedMemory;

    bool is_alive(uint32_t rank) const;
    [[noreturn]] void refuse(const std::string& message);
    Ring& ring(uint32_t from, uint32_t to) const;

    const int descriptor_;
    Header* header_ = nullptr;
};

}  // namespace ascrig::comm
