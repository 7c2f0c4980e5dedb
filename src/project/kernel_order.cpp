#include "project/kernel_order.h"

#include <charconv>

#include "support/error.h"

namespace ascrig::project {

using Fields = std::vector<std::string>;

std::string pack(const Fields& fields) {
    std::string bytes;
    for (const std::string& field : fields) bytes += std::to_string(field.size()) + ":" + field;
    return bytes;
}

Fields unpack(std::string_view bytes, size_t least) {
    Fields fields;
    while (!bytes.empty()) {
        size_t size = 0;
        const auto [colon, problem] = std::from_chars(bytes.begin(), bytes.end(), size);
        const size_t start = colon - bytes.begin() + 1;
        if (problem != std::errc{} || start > bytes.size() || *colon != ':' || size > bytes.size() - start) break;
        fields.emplace_back(bytes.substr(start, size));
        bytes.remove_prefix(start + size);
    }
    if (!bytes.empty() || fields.size() < least) throw Error("the description of a kernel is damaged");
    return fields;
}

std::string pack(const KernelSource& source) {
    Fields files;
    for (const auto& [path, text] : source.snapshot) files.push_back(pack(Fields{path, text}));
    return pack(Fields{source.file, pack(source.flags), source.auto_sync ? "on" : "off", pack(files)});
}

KernelSource unpack_source(std::string_view bytes) {
    const Fields fields = unpack(bytes, 4);
    KernelSource source{fields[0], unpack(fields[1]), fields[2] == "on"};
    for (const std::string& file : unpack(fields[3])) {
        const Fields parts = unpack(file, 2);
        source.snapshot[parts[0]] = parts[1];
    }
    return source;
}

std::string pack(const KernelOrder& order) {
    Fields structs;
    for (const auto& [name, source] : order.structs) structs.push_back(pack(Fields{name, source}));
    return pack(Fields{pack(order.source), order.type, order.kernel_name, std::to_string(order.architecture),
                       std::to_string(order.tiling_key), pack(order.parameters), pack(order.macros), pack(structs),
                       order.tiling_struct});
}

KernelOrder unpack_order(std::string_view bytes) {
    const Fields fields = unpack(bytes, 9);
    KernelOrder order{unpack_source(fields[0]),
                      fields[1],
                      fields[2],
                      static_cast<uint32_t>(std::stoul(fields[3])),
                      std::stoull(fields[4]),
                      unpack(fields[5]),
                      unpack(fields[6]),
                      {},
                      fields[8]};
    for (const std::string& one : unpack(fields[7])) {
        const Fields parts = unpack(one, 2);
        order.structs.push_back({parts[0], parts[1]});
    }
    return order;
}

}  // namespace ascrig::project
