#include "driver/build_error.h"

namespace ascrig::driver {

NotModelled::NotModelled(const std::vector<Use>& uses)
    : Error("the source needs what ascrig does not model", Verdict::unsupported) {
    for (const Use& use : uses) {
        report::Finding& finding = findings_.emplace_back();
        finding.rule = report::Rule::not_modelled;
        finding.message = "ascrig does not model " + use.feature;
        if (use.line.line != 0) finding.locations.push_back({"used", {use.line}});
    }
}

std::string NotModelled::features() const {
    std::string text;
    for (const report::Finding& finding : findings_) text += (text.empty() ? "" : "; ") + finding.message;
    return text;
}

}  // namespace ascrig::driver
