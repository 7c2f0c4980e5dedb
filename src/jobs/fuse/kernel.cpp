#include "jobs/fuse/kernel.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "driver/cache.h"
#include "driver/installation.h"
#include "jobs/cost.h"
#include "report/source_text.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::jobs {
namespace {

constexpr uint64_t kSystemWorkspaceBytes = 16 << 20;

template <class Function>
void find_symbol(const std::string& library, const std::string& name, Function& function) {
    void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    function = reinterpret_cast<Function>(handle == nullptr ? nullptr : dlsym(handle, name.c_str()));
    if (function == nullptr) throw Error(fmt::format("cannot load the kernel: {}", dlerror()));
}

}  // namespace

fuse::Target fusion_target(const chip::Chip& chip, const runtime::ChipFile& file, const std::string& model) {
    fuse::Target target(chip, parse_nddma_model(model));
    target.rates = file.rates(chip);
    target.nddma = file.nddma_rates();
    return target;
}

fuse::Files fusion_headers() {
    fuse::Files files;
    for (const auto& entry : std::filesystem::directory_iterator(driver::operators_folder() / "fusion"))
        files["op_kernel/fusion/" + entry.path().filename().string()] = read_file(entry.path());
    return files;
}

void FusedLibrary::add(const fuse::Compiled& compiled, const fuse::OperatorName& name, const fuse::Names& statements) {
    files_.merge(fuse::emit_kernel(compiled, name, statements));
    std::string sizes;
    size_t place = 0;
    for (const std::string& field : fuse::field_names(compiled.program.graph, "data."))
        sizes += fmt::format("    {} = symbols[{}];\n", field, place++);
    fuse::Names addresses;
    for (place = 0; place < compiled.program.parameter_count() + 2; ++place)
        addresses.push_back(fmt::format("static_cast<uint8_t*>(addresses[{}])", place));
    std::string calls;
    for (size_t launch = 0; launch < compiled.launch_count(); ++launch) {
        calls += fmt::format("    if (launch == {}) ::{}{}({});\n", launch, name.snake,
                             compiled.settings.fuses ? "" : fmt::format("_{}", launch), fuse::join(addresses));
    }
    entries_ += fmt::format(R"(#include "op_kernel/{0}.cpp"
#include "op_host/{0}_plan.h"
#line 1 "/include/ascrig/entry"
extern "C" [[gnu::visibility("default")]] void ascrig_tile_{0}(void* bytes, const int64_t* symbols, uint32_t cores, fusion::Launch* launch) {{
    {1}Tiling& data = *static_cast<{1}Tiling*>(bytes);
{2}    *launch = plan_{0}(data, cores);
}}
extern "C" [[gnu::visibility("default")]] void ascrig_call_{0}(size_t launch, void* const* addresses) {{
{3}}}
)",
                            name.snake, name.camel, sizes, calls);
}

std::string FusedLibrary::build(driver::BuildRequest request) const {
    // Reports then name the files as --emit would write them.
    const std::string folder(report::kGeneratedFolder.substr(1));
    fuse::Files files{{folder + "entries.cpp", entries_}};
    for (const auto& [path, text] : files_) files[folder + path] = text;
    request.inputs = {driver::Cache::from_environment().obtain_folder(files) + "/" + folder + "entries.cpp"};
    request.compile.auto_sync = false;
    request.compile.flags.insert(request.compile.flags.begin(), {"-O1", "-fPIC", "-fvisibility=hidden"});
    driver::append(request.link_flags, {"-shared", "-Wl,--gc-sections,-z,defs,-Bsymbolic"});
    return driver::build(request);
}

FusedKernel::FusedKernel(const std::string& library, const fuse::Compiled& compiled, const std::string& name)
    : compiled_(compiled) {
    find_symbol(library, "ascrig_tile_" + name, tile_);
    find_symbol(library, "ascrig_call_" + name, call_);
}

FusedKernel::Tiling FusedKernel::tile(const fuse::Numbers& symbols) const {
    const size_t plan_words = (compiled_.nests.size() + 1) * sizeof(fusion::Plan) / sizeof(int64_t) + 1;
    Tiling tiling{std::vector<int64_t>(plan_words + symbols.size() + compiled_.program.tensors.size()), {}};
    tile_(tiling.data.data(), symbols.data(), compiled_.target.chip->vector_cores, &tiling.launch);
    if (tiling.launch.refusal != nullptr) throw Error(tiling.launch.refusal);
    return tiling;
}

bool FusedKernel::run(machine::Machine& machine, std::vector<void*> tensors, Tiling tiling) const {
    const uint64_t own_bytes = tiling.launch.workspace_bytes;
    void* const workspace =
        own_bytes == 0 ? nullptr : allocate_in_gm(machine, kSystemWorkspaceBytes + own_bytes, "the workspace");
    void* const data = allocate_in_gm(machine, tiling.data.size() * sizeof(int64_t), "tiling data");
    machine.copy(data, tiling.data.data(), tiling.data.size() * sizeof(int64_t));
    tensors.insert(tensors.end(), {workspace, data});
    const std::shared_ptr<machine::Stream> stream = machine.create_stream(0);
    for (size_t launch = 0; launch < compiled_.launch_count(); ++launch) {
        machine::LaunchRequest request;
        request.kernel = bind_kernel([&, launch] { call_(launch, tensors.data()); });
        for (size_t nest = 0; nest < compiled_.nests.size(); ++nest) {
            if (compiled_.launch_of(nest) == launch)
                request.blocks = std::max<uint64_t>(request.blocks, tiling.plan(nest).cores);
        }
        machine.launch(*stream, request);
    }
    const bool has_ended = machine.synchronize(*stream) == machine::StreamStatus::done;
    if (workspace != nullptr) machine.release(workspace);
    machine.release(data);
    return has_ended;
}

}  // namespace ascrig::jobs
