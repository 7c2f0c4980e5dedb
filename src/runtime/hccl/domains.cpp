#include "runtime/hccl/domains.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "comm/mpi_module.h"
#include "runtime/hccl/launcher.h"
#include "runtime/session.h"
#include "support/parsing.h"

namespace ascrig::runtime {
namespace hccl {
namespace {

using comm::JoinFailure;
using comm::RootInfo;
using comm::Segment;
using report::Rule;

constexpr uint32_t kDefaultWindowMegabytes = 200;
constexpr uint32_t kLargestWindowMegabytes = 32768;
constexpr uint32_t kDefaultConnectSeconds = 120;
constexpr uint32_t kDefaultPatienceSeconds = 60;
constexpr uint32_t kLongestSeconds = INT32_MAX;

uint32_t number_in_environment(const char* variable, uint32_t otherwise, uint32_t least, uint32_t most) {
    const char* text = std::getenv(variable);
    if (text == nullptr || *text == '\0') return otherwise;
    const std::optional<uint32_t> value = as_number<uint32_t>(text);
    if (value && *value >= least && *value <= most) return *value;
    end_session(Error(fmt::format("{}: \"{}\" is not a whole number from {} to {}", variable, text, least, most)));
}

std::chrono::seconds connect_limit() {
    return std::chrono::seconds(
        number_in_environment("HCCL_CONNECT_TIMEOUT", kDefaultConnectSeconds, 1, kLongestSeconds));
}

comm::Terms terms_for(uint32_t ranks) {
    const uint64_t megabytes =
        number_in_environment("HCCL_BUFFSIZE", kDefaultWindowMegabytes, 1, kLargestWindowMegabytes);
    comm::Terms terms{ranks, megabytes << 20, {}};
    session_chip().soc_name.copy(terms.chip, sizeof terms.chip - 1);
    return terms;
}

// Open MPI lets the transport's threads call it only if asked before the program's own MPI_Init.
[[gnu::constructor]] void ask_for_mpi_threads() {
    if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr) setenv("OMPI_MPI_THREAD_LEVEL", "3", 0);
}

const comm::MpiModule& mpi_module() {
    static const auto* const kModule = [] {
        Dl_info library{};
        dladdr(reinterpret_cast<void*>(&mpi_module), &library);
        const std::filesystem::path path =
            std::filesystem::canonical(library.dli_fname).replace_filename("libascrig_mpi.so");
        void* loaded = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
        if (loaded == nullptr) {
            end_session(Error(
                fmt::format("ranks cannot use Open MPI ({}): install it and build ascrig again, or use --transport shm",
                            dlerror()),
                Verdict::unsupported));
        }
        return static_cast<const comm::MpiModule*>(dlsym(loaded, comm::kMpiModuleSymbol));
    }();
    return *kModule;
}

// A process that exits without HcclCommDestroy has left, not died.
void say_goodbye_at_exit() {
    static const pid_t kOwner = getpid();
    [[maybe_unused]] static const int kOnce = std::atexit([] {
        if (getpid() != kOwner || api::on_core()) return;
        for (const auto& [handle, member] : members().all()) {
            member->domain().machine().synchronize_device(member->device());
            member->say_goodbye();
        }
    });
}

// The threads of one process that join by the same root info share one.
std::shared_ptr<comm::Domain> domain_of(const RootInfo& root, Segment& segment, uint32_t ranks,
                                        std::optional<uint32_t> only_rank = {}) {
    static std::mutex mutex;
    static auto* const kDomains = new std::map<RootInfo::Token, std::weak_ptr<comm::Domain>>;
    const uint32_t seconds = number_in_environment("HCCL_EXEC_TIMEOUT", kDefaultPatienceSeconds, 0, kLongestSeconds);
    const comm::Membership membership{fmt::format("group_{:016x}", root.token[0]), ranks,
                                      session_options().ranks_per_server,
                                      std::chrono::seconds(seconds != 0 ? seconds : kLongestSeconds)};
    const std::lock_guard lock(mutex);
    std::erase_if(*kDomains, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<comm::Domain> domain = (*kDomains)[root.token].lock();
    if (!domain)
        (*kDomains)[root.token] = domain =
            std::make_shared<comm::Domain>(session_machine(), segment, membership, only_rank);
    say_goodbye_at_exit();
    return domain;
}

Member join_over_mpi(const RootInfo& root, uint32_t ranks, uint32_t rank, unsigned device) {
    const comm::Terms terms = terms_for(ranks);
    std::shared_ptr<Segment> segment = Segment::open(root);
    const auto on_death = [rank](uint32_t peer) {
        // No finding, as mpirun leaves no time to look up source lines. It kills the others as soon as one process
        // ends, and they too have a verdict to write.
        end_session(Error(fmt::format("rank {} has died, so rank {} stops", peer, rank), Verdict::failed),
                    std::chrono::seconds(3));
    };
    comm::MpiJoined joined = mpi_module().join({root, rank, terms, segment != nullptr, connect_limit(), on_death});
    if (!joined.is_on_one_host) segment = Segment::open(Segment::create());
    segment->enter(rank, terms);
    if (joined.is_on_one_host) segment->await_all(connect_limit());
    const auto only_rank = joined.is_on_one_host ? std::nullopt : std::optional(rank);
    return comm::Member::join(domain_of(root, *segment, ranks, only_rank), rank, device, std::move(joined.transport));
}

}  // namespace

acl::HandleTable<comm::Member>& members() {
    static auto* const kTable = new acl::HandleTable<comm::Member>("communicator", ACL_ERROR_INVALID_PARAM);
    return *kTable;
}

void* find_handle(std::string_view group) {
    const std::shared_ptr<acl::Context> context = acl::find_current_context();
    void* found = nullptr;
    for (const auto& [handle, member] : members().all()) {
        if (member->domain().membership().name != group) continue;
        if (found == nullptr || (context != nullptr && context->device == member->device())) found = handle;
    }
    return found;
}

std::optional<LauncherPlace> launcher_place() {
    const std::string& transport = session_options().transport;
    const uint32_t ranks = number_in_environment("OMPI_COMM_WORLD_SIZE", 0, 1, INT32_MAX);
    if (ranks == 0 && transport == "mpi")
        end_session(Error("--transport mpi needs a program that Open MPI's mpirun has started"));
    if (ranks == 0 || transport == "shm") return std::nullopt;
    return LauncherPlace{number_in_environment("OMPI_COMM_WORLD_RANK", 0, 0, ranks - 1), ranks};
}

RootInfo make_root_info() {
    RootInfo root = Segment::create();
    if (const auto place = launcher_place(); place && place->ranks > 1)
        root.launcher_rank = static_cast<int32_t>(place->rank);
    return root;
}

std::vector<Member> join_all(std::span<const unsigned> devices) {
    const auto ranks = static_cast<uint32_t>(devices.size());
    const RootInfo root = Segment::create();
    const std::shared_ptr<Segment> segment = Segment::open(root);
    for (uint32_t rank = 0; rank < ranks; ++rank) segment->enter(rank, terms_for(ranks));
    segment->await_all(connect_limit());
    const std::shared_ptr<comm::Domain> domain = domain_of(root, *segment, ranks);
    std::vector<Member> all;
    all.reserve(ranks);
    for (uint32_t rank = 0; rank < ranks; ++rank)
        all.push_back(comm::Member::join(domain, rank, devices[rank], segment->make_transport(rank)));
    return all;
}

Member join(const RootInfo& root, uint32_t ranks, uint32_t rank, unsigned device) {
    if (root.launcher_rank >= 0) return join_over_mpi(root, ranks, rank, device);
    const std::shared_ptr<Segment> segment = Segment::open(root);
    if (!segment) {
        throw JoinFailure{
            Rule::rank_lost,
            fmt::format("rank {} cannot reach the process that made the root info: that has ended, or is another "
                        "user's, or is on another host, which needs mpirun",
                        rank)};
    }
    segment->enter(rank, terms_for(ranks));
    segment->await_all(connect_limit());
    return comm::Member::join(domain_of(root, *segment, ranks), rank, device, segment->make_transport(rank));
}

Member join_all_processes(unsigned device) {
    const LauncherPlace place = launcher_place().value_or(LauncherPlace{0, 1});
    RootInfo root = place.rank == 0 ? make_root_info() : RootInfo{};
    if (place.ranks > 1) mpi_module().broadcast(root);
    return join(root, place.ranks, place.rank, device);
}

}  // namespace hccl

void* hccl_context(std::string_view group) {
    const hccl::Member member = hccl::members().find(hccl::find_handle(group));
    const std::shared_ptr<acl::Context> context = acl::find_current_context();
    const bool is_own = member != nullptr && member->device() == (context != nullptr ? context->device : 0);
    return is_own ? const_cast<void*>(member->context()) : nullptr;
}

}  // namespace ascrig::runtime
