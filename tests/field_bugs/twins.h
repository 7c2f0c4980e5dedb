// Faults that were found and fixed in public kernels. Each test cites the fix; the kernels here are small ones of our
// own with the same fault, and run twice: as they were, and mended.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {

struct Expected {
    report::Rule rule;
    std::vector<std::string> marks;  // of the finding's lines, in its order
    std::vector<std::string> words;  // in its message, its hint or the roles of its lines
    report::Severity severity = report::Severity::error;
};

struct Bench {
    const chip::Chip& chip = ascend_910b();
    bool auto_sync = false;  // as most production kernels are built
};

using Twins = std::function<Outcome(Rig& rig, bool mended)>;

inline Outcome run_twin(const Bench& bench, const Twins& twins, bool mended) {
    Rig rig(bench.chip, {.observe = true, .auto_sync = bench.auto_sync});
    return twins(rig, mended);
}

inline void expect_findings(const Outcome& faulty, const std::vector<Expected>& expected) {
    SCOPED_TRACE(faulty.text());
    ASSERT_EQ(faulty.findings.size(), expected.size());
    for (size_t index = 0; index < expected.size(); ++index) {
        const report::Finding& finding = faulty.findings[index];
        EXPECT_EQ(describe(finding.rule).name, describe(expected[index].rule).name);
        EXPECT_EQ(name_of(finding.severity), name_of(expected[index].severity));
        EXPECT_EQ(marks_of(finding), expected[index].marks);
        // Not to_text, whose quotes of the source could supply the words.
        std::string said = finding.message + "\n" + finding.hint + "\n" + finding.cores;
        for (const report::Location& location : finding.locations) said += "\n" + location.role;
        for (const std::string& words : expected[index].words) EXPECT_THAT(said, testing::HasSubstr(words));
    }
}

inline void expect_twins(const Bench& bench, const Twins& twins, const std::vector<Expected>& expected) {
    EXPECT_EQ(run_twin(bench, twins, true).text(), "");
    expect_findings(run_twin(bench, twins, false), expected);
}

// All of a tensor's first `count` elements and no more, whatever their size.
template <class T>
ASCRIG_AT_CALLER void store_exactly(T* destination, const AscendC::LocalTensor<T>& source, uint32_t count) {
    AscendC::DataCopyPad(global(destination), source, AscendC::DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
}

}  // namespace ascrig::test
