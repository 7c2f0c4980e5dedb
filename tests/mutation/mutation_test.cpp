// The checker against an independent oracle, on generated kernels and their mutants.
//
// For a longer search, set ASCRIG_MUTANTS to the number of mutants.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>

#include "mutation/interpreter.h"
#include "mutation/kernels.h"
#include "mutation/mutations.h"
#include "mutation/oracle.h"

namespace ascrig::mutation {
namespace {

constexpr uint64_t kMutants = 3000;
constexpr uint64_t kCubeMutants = 800;
constexpr uint64_t kMostCasesShown = 3;

struct Mutant {
    Program program;
    Mutation mutation;
    std::string origin;
};

using Families = std::span<const Family>;

Mutant make_mutant(Families from, uint64_t seed, Reach reach) {
    const Family& family = from[seed % from.size()];
    Dice dice(seed);
    Mutant mutant{generate(family, dice), {}, {}};
    size_t choice = 0;
    do {
        choice = dice.below(std::size(kMutationNames));
        mutant.mutation = static_cast<Mutation>(choice);
    } while (!mutate(mutant.program, mutant.mutation, reach, dice));
    mutant.origin =
        "seed " + std::to_string(seed) + ": " + std::string(family.name) + ", " + std::string(kMutationNames[choice]);
    return mutant;
}

bool is_error(const report::Finding& finding) { return finding.severity == report::Severity::error; }
bool has_error(const test::Outcome& outcome) { return std::ranges::any_of(outcome.findings, is_error); }

std::string_view name_of(Fault fault) { return kFaultNames[static_cast<size_t>(fault)]; }

bool names_a_fault(const test::Outcome& outcome, const Judgement& judgement) {
    return std::ranges::any_of(outcome.findings, [&](const report::Finding& finding) {
        return is_error(finding) && std::ranges::any_of(judgement.faults, [&](const auto& fault) {
                   return name_of(fault.first) == report::describe(finding.rule).name;
               });
    });
}

// Three faults of a cube core are only warnings, because the vendor's examples have them: an overrun of a tensor in its
// memories, unit flags that stay set, and a race between two short Mmads. There a warning of that very fault counts.
bool is_caught(const Program& program, const Judgement& judgement, const test::Outcome& outcome) {
    const auto is_warned_of = [&](Fault fault, report::Rule rule) {
        return judgement.faults.contains(fault) &&
               std::ranges::count(outcome.findings, rule, &report::Finding::rule) != 0;
    };
    return has_error(outcome) ||
           (program.has_cube && (is_warned_of(Fault::tensor_overrun, report::Rule::tensor_overrun) ||
                                 is_warned_of(Fault::unmatched_flag, report::Rule::unmatched_flag) ||
                                 (is_warned_of(Fault::pipe_race, report::Rule::pipe_race) &&
                                  outcome.text().find("the write of Mmad on M") != std::string::npos)));
}

std::string explain(const Program& program) {
    std::string text = to_string(program) + "The oracle finds:\n";
    for (const auto& [fault, place] : judge(program).faults) text.append(name_of(fault)).append(": " + place + "\n");
    return text + "The checker finds:\n" + run(program).text();
}

// Both answers, without their places.
std::string answers(const Program& program) {
    const Judgement judgement = judge(program);
    std::string text = judgement.is_undecided ? "undecided," : "";
    for (const auto& [fault, place] : judgement.faults) text.append(name_of(fault)).append(",");
    for (const report::Finding& finding : run(program).findings) {
        if (is_error(finding)) return text.append("/").append(report::describe(finding.rule).name);
    }
    return text;
}

// Takes cores, steps and pairs of steps away for as long as both answers stay the same.
Program reduce(Program program) {
    const std::string wanted = answers(program);
    const auto keeps = [&](const Program& smaller) {
        const bool is_same = answers(smaller) == wanted;
        if (is_same) program = smaller;
        return is_same;
    };
    for (size_t core = program.cores.size(); core-- > 0 && program.cores.size() > 1 && program.vectors_per_cube == 0;) {
        Program smaller = program;
        smaller.cores.erase(smaller.cores.begin() + core);
        keeps(smaller);
    }
    constexpr size_t kFarthestPartner = 12;
    for (size_t core = 0; core < program.cores.size(); ++core) {
        for (int pass = 0; pass < 2; ++pass) {
            for (size_t last = program.cores[core].size(); last-- > 0;) {
                for (size_t back = 0; back <= std::min(last, kFarthestPartner); ++back) {
                    Program smaller = program;
                    std::vector<Step>& steps = smaller.cores[core];
                    if (last >= steps.size()) break;
                    steps.erase(steps.begin() + last);
                    if (back > 0) steps.erase(steps.begin() + (last - back));
                    if (keeps(smaller)) break;
                }
            }
        }
    }
    return program;
}

struct Tally {
    uint64_t faulty = 0;
    uint64_t caught = 0;
    uint64_t as_errors = 0;
    uint64_t named = 0;  // caught by the rule for one of the oracle's faults
    uint64_t clean = 0;
    uint64_t false_alarms = 0;

    void add(const Judgement& judgement, const test::Outcome& outcome, bool is_reported) {
        faulty += judgement.is_faulty();
        caught += judgement.is_faulty() && is_reported;
        as_errors += judgement.is_faulty() && has_error(outcome);
        named += names_a_fault(outcome, judgement);
        clean += judgement.is_clean();
        false_alarms += judgement.is_clean() && has_error(outcome);
    }

    void print(std::string_view title) const {
        std::cout << title << ": " << caught << " of " << faulty << " faulty caught, " << as_errors << " as errors, "
                  << named << " by name";
        if (clean > 0) std::cout << "; " << false_alarms << " of " << clean << " clean reported";
        std::cout << '\n';
    }
};

void expect_clean(Families from) {
    for (uint64_t seed = 0; seed < 30 * from.size(); ++seed) {
        const Family& family = from[seed % from.size()];
        Dice dice(seed);
        const Program program = generate(family, dice);
        ASSERT_TRUE(judge(program).is_clean() && run(program).findings.empty())
            << "seed " << seed << ": " << family.name << '\n'
            << explain(program);
    }
}

TEST(Mutation, GeneratedKernelsAreClean) { expect_clean(families()); }
TEST(Mutation, GeneratedCubeKernelsAreClean) { expect_clean(cube_families()); }

struct Campaign {
    Families families;
    uint64_t mutants;
    uint64_t least_clean;
    uint64_t percent_decided;
    std::vector<Fault> impossible;
};

void expect_agreement(const Campaign& campaign) {
    const char* asked = std::getenv("ASCRIG_MUTANTS");
    const uint64_t mutants = std::max<uint64_t>(campaign.mutants, asked == nullptr ? 0 : std::stoull(asked));

    Tally all;
    std::array<Tally, std::size(kMutationNames)> by_mutation;
    std::array<Tally, std::size(kFaultNames)> by_fault;
    for (uint64_t seed = 0; seed < mutants; ++seed) {
        const Mutant mutant = make_mutant(campaign.families, seed, seed % 2 == 0 ? Reach::one_core : Reach::every_core);
        const Judgement judgement = judge(mutant.program);
        const test::Outcome outcome = run(mutant.program);
        const bool is_reported = is_caught(mutant.program, judgement, outcome);
        all.add(judgement, outcome, is_reported);
        by_mutation[static_cast<size_t>(mutant.mutation)].add(judgement, outcome, is_reported);
        for (const auto& [fault, place] : judgement.faults)
            by_fault[static_cast<size_t>(fault)].add(judgement, outcome, is_reported);

        const bool disagree = is_reported ? judgement.is_clean() : judgement.is_faulty();
        if (!disagree) continue;
        std::cout << (judgement.is_clean() ? "False alarm, " : "Missed, ") << mutant.origin << '\n';
        const uint64_t so_far = judgement.is_clean() ? all.false_alarms : all.faulty - all.caught;
        if (so_far <= kMostCasesShown) std::cout << "Reduced: " << explain(reduce(mutant.program)) << '\n';
    }

    all.print(std::to_string(mutants) + " mutants");
    EXPECT_GE(all.faulty, 500U);
    EXPECT_GE(all.clean, campaign.least_clean);
    EXPECT_GE(all.caught * 100, all.faulty * 99);
    EXPECT_EQ(all.false_alarms, 0U);
    EXPECT_GE((all.faulty + all.clean) * 100, mutants * campaign.percent_decided)
        << "the oracle leaves too many undecided";
    for (size_t i = 0; i < by_mutation.size(); ++i) {
        by_mutation[i].print(kMutationNames[i]);
        EXPECT_GT(by_mutation[i].faulty, 0U) << kMutationNames[i];
        EXPECT_GT(by_mutation[i].clean, 0U) << kMutationNames[i];
    }
    for (size_t i = 0; i < by_fault.size(); ++i) {
        if (std::ranges::count(campaign.impossible, static_cast<Fault>(i)) != 0) continue;
        by_fault[i].print(kFaultNames[i]);
        EXPECT_GT(by_fault[i].named, 0U) << kFaultNames[i];
        EXPECT_GE(by_fault[i].caught * 100, by_fault[i].faulty * 95) << kFaultNames[i];
    }
}

TEST(Mutation, FaultyMutantsAreCaughtAndCleanOnesAreNot) { expect_agreement({families(), kMutants, 500, 98, {}}); }

TEST(Mutation, FaultyCubeMutantsAreCaughtAndCleanOnesAreNot) {
    expect_agreement({cube_families(), kCubeMutants, 150, 95, {Fault::use_after_free, Fault::queue_misuse}});
}

// The text holds each finding's rule, message and lines.
std::string everything_in(const test::Outcome& outcome) {
    std::string text = outcome.text();
    for (const report::Finding& finding : outcome.findings) {
        text += finding.cores + " x" + std::to_string(finding.count) + '\n';
    }
    return text;
}

TEST(Mutation, FindingsAreTheSameOnAnyNumberOfThreads) {
    constexpr int kCompared = 200;
    int compared = 0;
    for (uint64_t seed = 0; seed < kMutants && compared < kCompared; ++seed) {
        const Mutant mutant = make_mutant(families(), seed, seed % 4 == 0 ? Reach::one_core : Reach::every_core);
        if (mutant.program.cores.size() < 2) continue;
        // All runs start from one line, since a finding shows the callers of an allocation.
        std::map<unsigned, std::string> found;
        for (const unsigned threads : {1U, 2U, 8U}) found[threads] = everything_in(run(mutant.program, threads));
        for (const unsigned threads : {2U, 8U}) {
            ASSERT_EQ(found[threads], found[1]) << threads << " threads, " << mutant.origin << '\n'
                                                << to_string(mutant.program);
        }
        compared += found[1].empty() ? 0 : 1;
    }
    EXPECT_EQ(compared, kCompared);
}

}  // namespace
}  // namespace ascrig::mutation
