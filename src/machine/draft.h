// A finding whose call sites have not been turned into source lines yet.
#pragma once

#include <string>
#include <vector>

#include "ascrig/instruction.h"
#include "report/rule.h"

namespace ascrig::machine {

struct Draft {
    struct Place {
        SiteId site;
        std::string role;
    };

    Draft(report::Rule its_rule, std::string its_message, std::string its_hint, std::vector<Place> its_places)
        : rule(its_rule),
          severity(report::describe(its_rule).severity),
          message(std::move(its_message)),
          hint(std::move(its_hint)),
          places(std::move(its_places)) {}

    report::Rule rule;
    report::Severity severity;
    std::string message;
    std::string hint;
    std::vector<Place> places;
    // Drafts are one finding if their rule and this many of their first places are the same.
    unsigned defining_places = 1;
};

}  // namespace ascrig::machine
