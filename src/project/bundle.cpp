#include "project/bundle.h"

#include "support/error.h"

namespace ascrig::project {
namespace {

using Fields = std::vector<std::string>;

constexpr const char* kFormat = "ascrig kernels 1";

}  // namespace

std::string pack(const Bundle& bundle) {
    Fields fields{kFormat};
    for (const auto& [type, by_unit] : bundle.kernels) {
        for (const auto& [unit, kernel] : by_unit) {
            Fields digests;
            for (const auto& [path, digest] : kernel.host_digests) digests.insert(digests.end(), {path, digest});
            fields.push_back(pack(Fields{type, unit, pack(kernel.source), pack(digests)}));
        }
    }
    return pack(fields);
}

Bundle unpack_bundle(std::string_view bytes) {
    const Fields fields = unpack(bytes, 1);
    if (fields[0] != kFormat) throw Error("another version of ascrig has built it");
    Bundle bundle;
    for (size_t at = 1; at < fields.size(); ++at) {
        const Fields parts = unpack(fields[at], 4);
        Bundle::Kernel& kernel = bundle.kernels[parts[0]][parts[1]];
        kernel.source = unpack_source(parts[2]);
        const Fields digests = unpack(parts[3]);
        for (size_t pair = 0; pair + 1 < digests.size(); pair += 2)
            kernel.host_digests[digests[pair]] = digests[pair + 1];
    }
    return bundle;
}

}  // namespace ascrig::project
