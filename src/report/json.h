// The parts of the JSON report that other files of this folder write, read or embed.
#pragma once

#include <nlohmann/json.hpp>

#include "report/report.h"

namespace ascrig::report {

using Json = nlohmann::ordered_json;

// Paths, names and compiler output need not be UTF-8.
inline std::string dump(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json line_to_json(const SourceLine& line);
SourceLine line_from_json(const Json& json);

// By name, and without the pipes that did nothing.
Json pipes_to_json(const PipeTimes& times);
PipeTimes pipes_from_json(const Json& json);

Json profile_to_json(const Profile& profile, bool with_timelines);
Profile profile_from_json(const Json& json);

Json report_to_json(const Report& report, bool with_timelines);

}  // namespace ascrig::report
