#include "tensor/output.h"

#include <fmt/core.h>

#include <filesystem>
#include <list>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "tensor/npy.h"

namespace ascrig::tensor {
namespace {

namespace fs = std::filesystem;

std::string header_of(const Output& output) {
    try {
        return has_npy_extension(output.path) ? npy_header(output.type) : "";
    } catch (const Error& error) {
        throw Error(fmt::format("cannot write {}: {}", output.path, error.what()));
    }
}

}  // namespace

void check_outputs(std::span<const Output> outputs) {
    std::set<fs::path> targets;
    for (const Output& output : outputs) {
        if (output.path.empty()) continue;
        header_of(output);
        std::error_code ignored;
        // Opening a pipe to try it would end its reader's input; and a device may take several outputs.
        if (fs::is_other(output.path, ignored)) continue;
        const AtomicFile trial(output.path);
        if (!targets.insert(fs::weakly_canonical(fs::absolute(output.path, ignored), ignored)).second) {
            throw Error(fmt::format("two outputs would be written to {}", output.path));
        }
    }
}

void write_outputs(std::span<const Output> outputs) {
    check_outputs(outputs);
    std::list<AtomicFile> files;
    for (const Output& output : outputs) {
        if (output.path.empty()) continue;
        AtomicFile& file = files.emplace_back(output.path);
        file.write(header_of(output));
        file.write({static_cast<const char*>(output.data), output.type.bytes()});
    }
    for (AtomicFile& file : files) file.commit();
}

}  // namespace ascrig::tensor
