// A report's modelled times as text, a trace and a page; and the reports of several processes as one.
#pragma once

#include <string>

#include "report/report.h"

namespace ascrig::report {

// Empty if the report has no profile.
std::string profile_text(const Report& report, TextStyle style = {});

// Chrome's trace JSON, which Perfetto opens.
std::string to_trace(const Report& report);

// One page that needs no other file. It holds the sources that the report names.
std::string to_html(const Report& report);

// For another process of ascrig: to_json leaves the timelines out.
std::string to_json_with_timelines(const Report& report);

// Adds what another process of the same run found and launched.
void merge(Report& all, Report one);

}  // namespace ascrig::report
