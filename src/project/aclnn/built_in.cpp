#include <dlfcn.h>
#include <fmt/core.h>

#include <mutex>

#include "ascrig/built_in_call.h"
#include "project/kernel_loader.h"
#include "runtime/session.h"
#include "support/error.h"

using namespace ascrig;

void* ascrig_built_in_function(const char* project, const char* function) try {
    static auto* const kLibraries = new std::map<std::string, void*>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    void*& library = (*kLibraries)[project];
    if (library == nullptr) {
        const std::string path = project::run_builder(project::kBuildOperatorCommand, project, function);
        library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    void* address = library == nullptr ? nullptr : dlsym(library, function);
    if (address == nullptr) throw Error(fmt::format("cannot load {}: {}", function, dlerror()));
    return address;
} catch (const Error& error) {
    runtime::end_session(error);
}
