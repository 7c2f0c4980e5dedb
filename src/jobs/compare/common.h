// What the two kinds of comparison share.
#pragma once

#include <nlohmann/json.hpp>

#include "driver/text.h"
#include "report/report.h"

namespace ascrig::jobs::compare {

using driver::Words;
using Json = nlohmann::ordered_json;

// Throws Error, with the path.
report::Report read_report(const std::string& path);

void print_json(const Json& json);

// Columns that are as wide as their cells. `alignment` has a '<' or a '>' for each.
void print_columns(const std::vector<Words>& rows, std::string_view alignment);

}  // namespace ascrig::jobs::compare
