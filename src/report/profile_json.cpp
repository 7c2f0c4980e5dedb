#include <algorithm>
#include <bit>

#include "report/json.h"

namespace ascrig::report {
namespace {

constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// Slices travel as their bytes in base 64: as numbers they would take ten times as long. timeline.js reads them too.
static_assert(sizeof(Slice) == 24 && std::endian::native == std::endian::little);

std::string pack(const std::vector<Slice>& slices) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(slices.data());
    std::string text(slices.size() * sizeof(Slice) / 3 * 4, '\0');
    for (size_t at = 0; at < text.size(); bytes += 3) {
        const uint32_t bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
        for (int shift = 18; shift >= 0; shift -= 6) text[at++] = kBase64[bits >> shift & 63];
    }
    return text;
}

std::vector<Slice> unpack(const std::string& text) {
    std::array<uint8_t, 256> values{};
    for (size_t value = 0; value < kBase64.size(); ++value) values[static_cast<uint8_t>(kBase64[value])] = value;
    std::vector<Slice> slices(text.size() / 4 * 3 / sizeof(Slice));
    auto* bytes = reinterpret_cast<unsigned char*>(slices.data());
    for (size_t at = 0; at < slices.size() * sizeof(Slice) / 3 * 4;) {
        uint32_t bits = 0;
        for (int digit = 0; digit < 4; ++digit) bits = bits << 6 | values[static_cast<uint8_t>(text[at++])];
        for (int shift = 16; shift >= 0; shift -= 8) *bytes++ = bits >> shift & 255;
    }
    return slices;
}

uint8_t pipe_named(const std::string& name) {
    const auto* found = std::ranges::find(kPipeNames, name);
    if (found == kPipeNames.end()) throw Error("the report has the unknown pipe \"" + name + "\"");
    return found - kPipeNames.begin();
}

size_t place_within(size_t place, size_t count) {
    if (place >= count) throw Error("the report's profile refers to cores or a line that it does not have");
    return place;
}

// One list of fields serves both ways.
struct Writer {
    Json json = Json::object();
    template <class Value>
    void operator()(const char* name, const Value& value) {
        json[name] = value;
    }
};

struct Reader {
    const Json& json;
    template <class Value>
    void operator()(const char* name, Value& value) {
        json.at(name).get_to(value);
    }
};

void core_fields(auto& field, auto& use) {
    field("kind", use.kind);
    field("used", use.used);
    field("on_chip", use.on_chip);
    field("mean_us", use.mean_us);
    field("longest_us", use.longest_us);
}

void cost_fields(auto& field, auto& cost) {
    field("api", cost.api);
    field("calls", cost.calls);
    field("busy_us", cost.busy_us);
    field("conflict_us", cost.conflict_us);
    field("gm_bytes", cost.gm_bytes);
    field("rows", cost.rows);
    field("unaligned_rows", cost.unaligned_rows);
}

void roofline_fields(auto& field, auto& roofline) {
    field("requested_bytes", roofline.requested_bytes);
    field("hbm_bytes", roofline.hbm_bytes);
    field("cube_operations", roofline.cube_operations);
    field("vector_operations", roofline.vector_operations);
    field("hbm_bytes_per_us", roofline.hbm_bytes_per_us);
    field("l2_bytes_per_us", roofline.l2_bytes_per_us);
    field("cube_operations_per_us", roofline.cube_operations_per_us);
    field("vector_operations_per_us", roofline.vector_operations_per_us);
    field("line_bytes", roofline.line_bytes);
}

void kernel_fields(auto& field, auto& kernel) {
    field("kernel", kernel.kernel);
    field("rank", kernel.rank);
    field("blocks", kernel.blocks);
    field("launches", kernel.launches);
    field("total_us", kernel.total_us);
    field("task_us", kernel.task_us);
    field("communication_us", kernel.communication_us);
    field("hidden_us", kernel.hidden_us);
    field("caveats", kernel.caveats);
}

Json cost_to_json(const LineCost& cost) {
    Writer writer;
    cost_fields(writer, cost);
    writer("cores", cost.cores);
    writer("pipe", kPipeNames.at(cost.pipe));
    Json& stack = writer.json["stack"] = Json::array();
    for (const SourceLine& line : cost.stack) stack.push_back(line_to_json(line));
    return std::move(writer.json);
}

Json kernel_to_json(const KernelProfile& kernel, bool with_timeline) {
    Writer writer;
    kernel_fields(writer, kernel);
    Json& json = writer.json;
    json["cores"] = Json::array();
    for (const CoreUse& use : kernel.cores) {
        Writer part;
        core_fields(part, use);
        part("busy_us", pipes_to_json(use.busy_us));
        json["cores"].push_back(std::move(part.json));
    }
    Writer roofline;
    roofline_fields(roofline, kernel.roofline);
    json["roofline"] = std::move(roofline.json);
    if (!kernel.shares_us.empty()) json["shares_us"] = kernel.shares_us;
    Json& lines = json["lines"] = Json::array();
    for (const LineCost& cost : kernel.lines) lines.push_back(cost_to_json(cost));
    if (!with_timeline) return std::move(json);
    Json& timeline = json["timeline"] = Json::array();
    for (const Track& track : kernel.timeline) {
        timeline.push_back({{"cores", track.cores},
                            {"core", track.core},
                            {"pipe", kPipeNames.at(track.pipe)},
                            {"slices", pack(track.slices)}});
    }
    return std::move(json);
}

KernelProfile kernel_from_json(const Json& json) {
    KernelProfile kernel;
    Reader reader{json};
    kernel_fields(reader, kernel);
    for (const Json& use : json.at("cores")) {
        Reader part{use};
        core_fields(part, kernel.cores.emplace_back());
        kernel.cores.back().busy_us = pipes_from_json(use.at("busy_us"));
    }
    Reader roofline{json.at("roofline")};
    roofline_fields(roofline, kernel.roofline);
    if (json.contains("shares_us")) reader("shares_us", kernel.shares_us);
    for (const Json& line : json.at("lines")) {
        LineCost& cost = kernel.lines.emplace_back();
        Reader part{line};
        cost_fields(part, cost);
        cost.cores = place_within(line.at("cores"), kernel.cores.size());
        cost.pipe = pipe_named(line.at("pipe"));
        for (const Json& frame : line.at("stack")) cost.stack.push_back(line_from_json(frame));
    }
    if (!json.contains("timeline")) return kernel;
    for (const Json& given : json.at("timeline")) {
        Track& track = kernel.timeline.emplace_back();
        track.cores = place_within(given.at("cores"), kernel.cores.size());
        track.core = given.at("core");
        track.pipe = pipe_named(given.at("pipe"));
        track.slices = unpack(given.at("slices").get_ref<const std::string&>());
        for (const Slice& slice : track.slices) place_within(slice.line, kernel.lines.size());
    }
    return kernel;
}

}  // namespace

Json pipes_to_json(const PipeTimes& times) {
    Json json = Json::object();
    for (size_t pipe = 0; pipe < times.size(); ++pipe) {
        if (times[pipe] != 0) json[std::string(kPipeNames[pipe])] = times[pipe];
    }
    return json;
}

PipeTimes pipes_from_json(const Json& json) {
    PipeTimes times{};
    for (const auto& [name, time] : json.items()) times[pipe_named(name)] = time;
    return times;
}

Json profile_to_json(const Profile& profile, bool with_timelines) {
    Json json = {{"chip", profile.chip}, {"constants", profile.constants}};
    if (profile.launches_omitted != 0) json["launches_omitted"] = profile.launches_omitted;
    Json& kernels = json["kernels"] = Json::array();
    for (const KernelProfile& kernel : profile.kernels) kernels.push_back(kernel_to_json(kernel, with_timelines));
    return json;
}

Profile profile_from_json(const Json& json) {
    Profile profile;
    json.at("chip").get_to(profile.chip);
    json.at("constants").get_to(profile.constants);
    profile.launches_omitted = json.value("launches_omitted", uint64_t{0});
    for (const Json& kernel : json.at("kernels")) profile.kernels.push_back(kernel_from_json(kernel));
    return profile;
}

}  // namespace ascrig::report
