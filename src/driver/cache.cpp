#include "driver/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <ctime>
#include <optional>
#include <tuple>
#include <utility>

#include "driver/dependencies.h"
#include "driver/process.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kLayout = "builds-1";  // a subfolder, so that trimming meets no file of the user's
constexpr uint64_t kDefaultMegabytes = 1024;
constexpr auto kMayBeInUse = 60s;  // a product is found first and started later
constexpr auto kAbandoned = 1h;
constexpr time_t kCoarsestClockSeconds = 2;

// A manifest is a list of fields that each end in a zero byte: the product's name and size, then for each dependency
// its path and its stamp or digest, then a last field that shows the list to be whole.
constexpr std::string_view kSeparator{"\0", 1};
constexpr std::string_view kContents = "contents:";
constexpr std::string_view kEnd = "end";

std::string contents_of(const std::string& path) { return std::string(kContents) + digest(read_file(path)); }

void mark_used(const fs::path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::optional<std::string> product_if_current(const fs::path& manifest) try {
    const std::string text = read_file(manifest);
    const std::vector<std::string_view> fields = split_at(text, kSeparator);
    if (fields.size() < 3 || fields.size() % 2 == 0 || fields.back() != kEnd) return std::nullopt;
    for (size_t at = 2; at + 1 < fields.size(); at += 2) {
        const std::string path(fields[at]);
        const std::string_view recorded = fields[at + 1];
        const bool by_contents = recorded.starts_with(kContents);
        if (recorded != (by_contents ? contents_of(path) : stamp_of(path))) return std::nullopt;
    }
    std::string product = manifest.parent_path() / fields[0];
    mark_used(product);
    mark_used(manifest);
    std::error_code ignored;
    if (std::to_string(fs::file_size(product, ignored)) != fields[1]) return std::nullopt;
    return product;
} catch (const Error&) {
    return std::nullopt;
}

// Nothing if a file changed during the build, since it is then not known which version was read.
std::optional<Words> describe_dependencies(const Words& paths, const timespec& started) {
    Words fields;
    for (const std::string& path : paths) {
        const std::string stamp = stamp_of(path);
        struct stat status {};
        const bool is_file = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
        const timespec& changed = status.st_ctim;
        if (std::tie(changed.tv_sec, changed.tv_nsec) > std::tie(started.tv_sec, started.tv_nsec)) return std::nullopt;
        // A file this new could change again and keep its stamp, if its file system counts whole seconds.
        const bool recent = is_file && std::cmp_less_equal(status.st_size, kAnyFile.bytes()) &&
                            changed.tv_sec + kCoarsestClockSeconds >= started.tv_sec;
        append(fields, {path, recent ? contents_of(path) : stamp});
    }
    return fields;
}

void write_missing_files(const fs::path& folder, const std::map<std::string, std::string>& files) {
    std::error_code ignored;
    fs::create_directory(folder, ignored);
    for (const auto& [path, text] : files) {
        const fs::path file = folder / ("/" / fs::path(path)).lexically_normal().relative_path();
        if (fs::file_size(file, ignored) == text.size()) continue;
        fs::create_directories(file.parent_path());
        write_file(file, text);
    }
}

bool is_usable(const fs::path& folder) {
    std::error_code ignored;
    fs::create_directories(folder / kLayout, ignored);
    return access((folder / kLayout).c_str(), W_OK) == 0;
}

fs::path default_folder() {
    const std::string cache_home = environment_variable("XDG_CACHE_HOME");
    const std::string home = environment_variable("HOME");
    fs::path folder = cache_home.starts_with('/') ? cache_home + "/ascrig" : home + "/.cache/ascrig";
    if ((cache_home.starts_with('/') || !home.empty()) && is_usable(folder)) return folder;

    // Programs are run from here, so it must be this user's alone.
    folder = fmt::format("/tmp/ascrig-cache-{}", getuid());
    mkdir(folder.c_str(), S_IRWXU);
    struct stat status {};
    if (lstat(folder.c_str(), &status) != 0 || status.st_uid != getuid() || (status.st_mode & S_IRWXO) != 0) {
        throw Error("there is no folder to build in: name one in ASCRIG_CACHE_DIR");
    }
    return folder;
}

}  // namespace

Cache Cache::from_environment() {
    uint32_t megabytes = kDefaultMegabytes;
    if (const std::string text = environment_variable("ASCRIG_CACHE_MB"); !text.empty()) {
        const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
        if (problem != std::errc{} || *end != '\0') {
            throw Error(fmt::format("ASCRIG_CACHE_MB is '{}', which is not a number of megabytes", text));
        }
    }
    const std::string chosen = environment_variable("ASCRIG_CACHE_DIR");
    return {chosen.empty() ? default_folder() : fs::path(chosen), uint64_t{megabytes} << 20};
}

Cache::Cache(const fs::path& folder, uint64_t limit_bytes)
    : folder_(fs::absolute(folder) / kLayout), limit_bytes_(limit_bytes) {
    std::error_code problem;
    fs::create_directories(folder_, problem);
    if (problem) throw Error(fmt::format("cannot make the build cache {}: {}", folder.string(), problem.message()));
}

std::string Cache::obtain(const Words& key, const Recipe& recipe) const {
    const std::string name = digest(join(key, kSeparator));
    const fs::path manifest = folder_ / (name + ".manifest");
    if (auto product = product_if_current(manifest)) return *product;

    trim();
    const ScratchFolder scratch(folder_);
    timespec started{};
    clock_gettime(CLOCK_REALTIME, &started);
    const std::string made = scratch.file("product");
    const std::optional<Words> dependencies = describe_dependencies(recipe(made), started);

    const fs::path product = folder_ / (name + "-" + digest(fmt::format("{}{}", made, started.tv_nsec)).substr(0, 16));
    fs::rename(made, product);
    if (dependencies) {
        Words fields{product.filename(), std::to_string(fs::file_size(product))};
        append(fields, *dependencies);
        fields.emplace_back(kEnd);
        write_file(manifest, join(fields, kSeparator));
    }
    return product;
}

std::string Cache::obtain_folder(const std::map<std::string, std::string>& files) const {
    Words key;
    for (const auto& [path, text] : files) append(key, {path, digest(text)});
    const fs::path folder = folder_ / ("files-" + digest(join(key, kSeparator)));
    mark_used(folder);
    if (!fs::exists(folder)) {
        const ScratchFolder scratch(folder_);
        const fs::path made = scratch.file("files");
        write_missing_files(made, files);
        std::error_code another_run_was_first;
        fs::rename(made, folder, another_run_was_first);
    }
    // A run may have been killed as it removed the folder, and cleaners remove old files one by one.
    write_missing_files(folder, files);
    return folder;
}

// Removes what was used longest ago. Other runs may be doing the same, so nothing here is an error.
void Cache::trim() const {
    std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
    uint64_t total = 0;
    std::error_code problem;
    const fs::file_time_type now = fs::file_time_type::clock::now();
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, problem)) {
        const fs::file_time_type used = entry.last_write_time(problem);
        if (problem) continue;
        if (entry.is_directory(problem)) {
            if (now - used > kAbandoned) fs::remove_all(entry, problem);
        } else if (const uint64_t bytes = entry.file_size(problem); !problem) {
            files.emplace_back(used, bytes, entry);
            total += bytes;
        }
    }
    std::ranges::sort(files);
    for (const auto& [used, bytes, path] : files) {
        if (total <= limit_bytes_ || now - used < kMayBeInUse) break;
        fs::remove(path, problem);
        total -= bytes;
    }
}

}  // namespace ascrig::driver
