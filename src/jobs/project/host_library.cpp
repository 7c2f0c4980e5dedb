#include "jobs/project/host_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "driver/build_error.h"
#include "driver/cache.h"
#include "driver/dependencies.h"
#include "driver/installation.h"
#include "support/encoding.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

namespace fs = std::filesystem;
using driver::append;
using driver::contains;
using driver::Words;

constexpr int kMostLinks = 8;

bool names_any(const std::string& text, std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return contains(text, name); });
}

bool names_tiling(const std::string& text) { return names_any(text, {"IMPL_OP_OPTILING", "SetTiling(", ".Tiling("}); }

// The aclnn layer, and what serves only graphs.
bool is_beside_the_point(const fs::path& relative) {
    const std::string name = relative.filename();
    return contains(relative.c_str(), "op_api/") || name.starts_with("aclnn") || contains(name, "fallback") ||
           contains(name, "_plugin");
}

driver::BuildRequest request_for(const Words& sources, const Words& flags, const Words& link_flags) {
    driver::BuildRequest request;
    request.inputs = sources;
    request.compile.is_host_code = true;
    request.compile.flags = {"-fPIC", "-O0"};
    append(request.compile.flags, flags);
    request.link_flags = {"-shared", "-Wl,-z,defs,-Bsymbolic"};
    append(request.link_flags, link_flags);
    return request;
}

// "Class::function" or "function", of each symbol that the linker missed.
std::set<std::string> missing_names(const std::string& messages) {
    std::set<std::string> names;
    for (std::string_view line : driver::split_at(messages, "\n")) {
        const size_t start = std::min(line.find("undefined reference to "), line.find("undefined symbol: "));
        if (start == line.npos) continue;
        line = line.substr(start);
        const std::vector<std::string_view> parts = driver::split_at(line.substr(0, line.find_first_of("(<[")), " :`'");
        if (contains(line, "vtable for ") || contains(line, "typeinfo for ")) {
            names.insert(std::string(parts.back()) + "::");
        } else {
            names.insert(fmt::format("{}::{}(", parts[parts.size() - 2], parts.back()));
            names.insert(fmt::format(" {}(", parts.back()));
        }
    }
    return names;
}

// A definition starts at the margin.
bool defines_any(const std::string& text, const std::set<std::string>& names) {
    return std::ranges::any_of(driver::split_at(text, "\r\n"), [&](std::string_view line) {
        return driver::is_word_letter(line[0]) && !line.ends_with(';') && !line.starts_with("static ") &&
               std::ranges::any_of(names, [&](const std::string& name) { return contains(line, name); });
    });
}

// The `src` beside an include folder, or beside its parent: a library's checkout, such as opbase's.
Paths library_sources(const Words& flags) {
    std::set<fs::path> folders;
    for (const std::string& include : driver::values_of(flags, "-I")) {
        for (const char* place : {"../src", "../../src"}) {
            std::error_code absent;
            if (fs::path folder = fs::canonical(fs::path(include) / place, absent); !absent) folders.insert(folder);
        }
    }
    Paths files;
    for (const fs::path& folder : folders)
        std::ranges::copy(files_under(folder, {".cpp", ".cc"}), std::back_inserter(files));
    return files;
}

class HostBuilder {
public:
    HostBuilder(const Layout& layout, const chip::Chip& chip, const driver::BuildRequest& wanted)
        : layout_(layout),
          users_flags_(wanted.compile.flags),
          flags_(wanted.compile.flags),
          link_flags_(wanted.link_flags) {
        // As in the trees' own builds, the toolkit's op_common hides a shared header of the same name.
        for (const fs::path& folder :
             {layout.host, layout.folder, driver::installation().include / "ascendc/op_common"})
            flags_.push_back("-I" + folder.string());
        append(flags_, layout.include_flags(layout.host));
        bool has_tiling = false;
        for (const fs::path& file : files_under(layout.host, {".cpp", ".cc"})) {
            const fs::path relative = file.lexically_relative(layout.host);
            const std::string text = plain_text(read_file(file));
            if (is_beside_the_point(relative) || contains(text, "__global__")) continue;
            const bool registers = names_any(text, {"OP_ADD", "IMPL_OP"});
            const bool is_own = !is_for_other_chip(relative, chip) && (registers || layout.host != layout.folder);
            (is_own ? sources_ : spares_).push_back(file);
            has_tiling |= is_own && names_tiling(text);
        }
        for (const std::string& spare : spares_) {
            if (!has_tiling && names_tiling(plain_text(read_file(spare)))) sources_.push_back(spare);
        }
        if (std::ranges::none_of(
                sources_, [](const std::string& file) { return contains(plain_text(read_file(file)), "OP_ADD"); })) {
            throw Error(fmt::format("{} is no operator project: no source in it has an OP_ADD",
                                    fs::proximate(layout.host).string()));
        }
    }

    // Which sources it takes is remembered, since finding that out takes several links.
    std::string build() {
        Words key{"host sources", driver::join(flags_, "\n")};
        append(key, sources_);
        const std::string list = driver::Cache::from_environment().obtain(key, [&](const std::string& path) {
            Words read = sources_;
            drop_failing_inference();
            add_missing_sources();
            write_file(path, driver::join(sources_, "\n"));
            append(read, sources_);
            return read;
        });
        const std::string text = plain_text(read_file(list));
        sources_.clear();
        for (const std::string_view source : driver::split_at(text, "\n")) sources_.emplace_back(source);
        return add_missing_sources();
    }

private:
    void drop_failing_inference() {
        std::erase_if(sources_, [&](const std::string& source) {
            const std::string text = plain_text(read_file(source));
            if (!contains(text, "IMPL_OP") || names_tiling(text) || contains(text, "OP_ADD")) return false;
            try {
                driver::build(request_for({source}, flags_, {"-Wl,-z,undefs"}));
                return false;
            } catch (const driver::NotModelled& gap) {
                fmt::print(stderr, "ascrig: note: {} is left out, so give each output a type and a shape: {}\n",
                           fs::proximate(source).string(), gap.features());
                return true;
            }
        });
    }

    // Other chips' sources first, then the tree's shared ones, a library's, and those of the operators beside this one.
    Words sources_defining(const std::set<std::string>& names) const {
        std::vector<Paths> rings{{spares_.begin(), spares_.end()},
                                 files_under(layout_.folder / "common", {".cpp"}),
                                 library_sources(users_flags_),
                                 {}};
        for (const fs::path& ancestor : layout_.ancestors) {
            for (const char* shared : {"common", "utils"}) {
                std::ranges::copy(files_under(ancestor / shared, {".cpp", ".cc"}), std::back_inserter(rings[1]));
            }
        }
        if (!layout_.ancestors.empty()) {
            for (const fs::path& sibling : std::set<fs::path>(fs::directory_iterator(layout_.ancestors[0]), {})) {
                std::ranges::copy(files_under(sibling / "op_host", {".cpp"}), std::back_inserter(rings[3]));
            }
        }
        Words found;
        for (size_t ring = 0; ring < rings.size() && found.empty(); ++ring) {
            for (const fs::path& file : rings[ring]) {
                const bool is_new =
                    std::ranges::count(sources_, file.string()) == 0 && !contains(file.c_str(), "/stub/");
                if (is_new && defines_any(plain_text(read_file(file)), names)) found.push_back(file);
            }
        }
        return found;
    }

    std::string add_missing_sources() {
        for (int links = 1;; ++links) {
            try {
                return build_host_library(sources_, flags_, link_flags_);
            } catch (const driver::CompileError& error) {
                const std::set<std::string> names = missing_names(error.what());
                const Words more = names.empty() ? Words{} : sources_defining(names);
                if (more.empty() || links == kMostLinks) throw;
                append(sources_, more);
            }
        }
    }

    const Layout& layout_;
    Words users_flags_;
    Words flags_;
    Words link_flags_;
    Words sources_;
    Words spares_;
};

}  // namespace

std::string build_host_library(const Words& sources, const Words& flags, const Words& link_flags) {
    return driver::build(request_for(sources, flags, link_flags));
}

std::string build_host_library(const Layout& layout, const chip::Chip& chip, const driver::BuildRequest& wanted) {
    return HostBuilder(layout, chip, wanted).build();
}

}  // namespace ascrig::jobs
