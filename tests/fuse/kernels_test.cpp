// Generated kernels against the plain evaluator, with the checker on.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "harness.h"
#include "machine/observer.h"

namespace ascrig::test {
namespace {

using fuse::Candidate;
using testing::HasSubstr;

const fuse::Settings kAllSchedules{.keeps_all_schedules = true};

uint32_t from_environment(const char* name, uint32_t otherwise) {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : std::stoul(text);
}

std::vector<Candidate> candidates_of(const FusedCase& one, size_t nest, const fuse::Numbers& symbols) {
    return fuse::list_candidates(one.compiled.program, one.compiled.nests[nest].schedules, symbols, one.compiled.target,
                                 fuse::CopyPath::any);
}

// A small graph's best plan has one tile, so the others are what tests tails, reuse and every schedule.
std::vector<fusion::Plan> other_plans(const FusedCase& one, const fuse::Numbers& symbols, size_t round) {
    std::vector<fusion::Plan> plans;
    for (size_t nest = 0; nest < one.compiled.nests.size(); ++nest) {
        std::vector<Candidate> candidates = candidates_of(one, nest, symbols);
        const size_t schedule = (round * 5 + one.text.size()) % one.compiled.nests[nest].schedules.size();
        const auto is_other = [&](const Candidate& candidate) { return candidate.plan.schedule != schedule; };
        if (!std::ranges::all_of(candidates, is_other)) std::erase_if(candidates, is_other);
        fusion::Plan plan = candidates[(round * 7919 + one.text.size()) % candidates.size()].plan;
        plan.cores = std::min<uint32_t>(plan.cores, plan.parts > 1 ? 7 : 1 + round % 3);
        plan.piece = round % 2 == 0 ? plan.piece : std::min(plan.piece, 5U);
        // Along axes that are cut anyway, any shorter tile is allowed too.
        const fuse::Nest& loops = one.compiled.nests[nest].schedules[plan.schedule].nest;
        for (size_t axis = 0; axis < loops.sizes.size(); ++axis) {
            if (plan.tile[axis] < loops.sizes[axis].evaluate(symbols) && round % 2 == 1)
                plan.tile[axis] = (plan.tile[axis] + 2) / 3;
        }
        plans.push_back(plan);
    }
    return plans;
}

// FUSE_GRAPHS=2000 makes it the long test, and FUSE_SEED names the first seed.
TEST(Kernels, RandomGraphsMatchTheEvaluatorAndAreClean) {
    constexpr uint32_t kBatch = 100;
    const uint32_t first = from_environment("FUSE_SEED", 0);
    const uint32_t end = first + from_environment("FUSE_GRAPHS", 20);
    uint64_t compared = 0;
    uint64_t undecided = 0;
    for (uint32_t start = first; start < end; start += kBatch) {
        for (const uint32_t parity : {0U, 1U}) {
            FusedBatch batch(parity == 0 ? chip::ascend_910b() : chip::ascend_950());
            std::vector<std::pair<uint32_t, fuse::Numbers>> seeds;
            for (uint32_t seed = start; seed < std::min(start + kBatch, end); ++seed) {
                if (seed % 2 != parity) continue;
                const RandomExpression expression = random_expression(seed);
                try {
                    batch.add(expression.source, expression.inputs, kAllSchedules);
                    seeds.emplace_back(seed, expression.symbols);
                } catch (const std::exception& error) {
                    ADD_FAILURE() << seed << ": " << error.what() << "\n"
                                  << expression.source << "\n"
                                  << fuse::join(expression.inputs);
                }
            }
            for (size_t index = 0; index < seeds.size(); ++index) {
                const FusedCase& one = batch.cases()[index];
                const auto& [seed, symbols] = seeds[index];
                for (size_t round = 0; round < 4; ++round) {
                    const auto plans = round == 0 ? std::vector<fusion::Plan>{} : other_plans(one, symbols, round);
                    const FusedOutcome outcome = batch.run(one, symbols, plans);
                    compared += outcome.comparison.compared;
                    undecided += outcome.comparison.undecided;
                    if (outcome.findings.empty() && outcome.comparison.mismatch.empty()) continue;
                    std::string used = symbols.empty() ? "" : " --size S=" + std::to_string(symbols[0]);
                    for (size_t nest = 0; nest < plans.size(); ++nest)
                        used += "\n" + fuse::describe(one.compiled.nests[nest], plans[nest]);
                    ADD_FAILURE() << "seed " << seed << ": " << one.text << used << "\n"
                                  << outcome.findings << outcome.comparison.mismatch;
                    break;
                }
            }
        }
    }
    std::printf("%lu elements compared, %lu undecided\n", compared, undecided);
    EXPECT_LT(undecided, compared / 5);
}

// Innermost first: the size, and the strides in GM and in UB.
using Descriptor = std::vector<std::array<int64_t, 3>>;

class NddmaLog : public machine::Observer {
public:
    std::set<Descriptor> executed;

    std::unique_ptr<machine::CoreObserver> core_started(machine::ObservedCore& /*core*/) override {
        return std::make_unique<Watcher>(executed);
    }

private:
    struct Watcher : machine::CoreObserver {
        explicit Watcher(std::set<Descriptor>& into) : log(into) {}

        void executing(const Instruction& instruction) override {
            if (instruction.op != Op::copy_nddma) return;
            const Footprint& to = instruction.operands[0].footprint;
            const Footprint& from = instruction.operands[1].footprint;
            const int64_t bytes = bits_of(instruction.operands[0].type) / 8;
            Descriptor loops;
            for (size_t axis = 0; axis < to.rank; ++axis) {
                if (to.axes[axis].count > 1)
                    loops.push_back({static_cast<int64_t>(to.axes[axis].count), from.axes[axis].stride / bytes,
                                     to.axes[axis].stride / bytes});
            }
            log.insert(loops);
        }

        std::set<Descriptor>& log;
    };
};

TEST(Kernels, TheNddmaThatIsPricedIsTheOneThatIsExecuted) {
    FusedBatch batch(chip::ascend_950());
    batch.add("z = x.T + r", {"x=f16[70,150]", "r=f16[150,1]"}, kAllSchedules);
    batch.add("z = x[:, 1::3] * c", {"x=f32[37,200]", "c=i8[67]"}, kAllSchedules);
    batch.add("z = x + y", {"x=f32[5,3,4,5,3,2,7]", "y=f32[5,1,4,1,3,1,7]"}, kAllSchedules);
    batch.add("z = sum(x * w, axis=0)", {"x=f32[301,45]", "w=f32[45]"}, kAllSchedules);
    size_t with_tails = 0;
    for (const FusedCase& one : batch.cases()) {
        std::vector<Candidate> candidates = candidates_of(one, 0, {});
        const std::vector<fuse::Schedule>& schedules = one.compiled.nests[0].schedules;
        std::erase_if(candidates, [&](const Candidate& other) {
            return !schedules[other.plan.schedule].has(fuse::Action::load_nddma);
        });
        ASSERT_FALSE(candidates.empty()) << one.text;
        for (size_t index = 0; index < candidates.size(); index += candidates.size() / 12 + 1) {
            const fusion::Plan& plan = candidates[index].plan;
            SCOPED_TRACE(one.text + "\n" + fuse::describe(one.compiled.nests[0], plan));
            std::vector<fuse::PricedNddma> notes;
            fuse::Estimator(one.compiled.program, schedules[plan.schedule], {}, one.compiled.target)
                .microseconds(plan, &notes);
            std::set<Descriptor> priced;
            for (const fuse::PricedNddma& note : notes) {
                Descriptor loops;
                for (const isa::ViewAxis<double>& axis : note.view) {
                    if (axis.actual_size > 1)
                        loops.push_back({std::llround(axis.actual_size), std::llround(axis.source_stride),
                                         std::llround(axis.destination_stride)});
                }
                priced.insert(loops);
            }
            const auto log = std::make_shared<NddmaLog>();
            const FusedOutcome outcome = batch.run(one, {}, {plan}, log);
            EXPECT_EQ(outcome.findings + outcome.comparison.mismatch, "");
            EXPECT_EQ(log->executed, priced);
            with_tails += priced.size() > 2 ? 1 : 0;
        }
    }
    EXPECT_GT(with_tails, 3U);
}

// The random indices lie in [-100, 100].
TEST(Kernels, GathersStopAtABadIndexAndSizesMayBeEmptyOrLarge) {
    for (const chip::Chip* chip : {&chip::ascend_910b(), &chip::ascend_950()}) {
        FusedBatch batch(*chip);
        const FusedCase& rows = batch.add("z = x[i]", {"x=f16[S,24]", "i=i64[40]"});
        const FusedCase& elements = batch.add("z = take(x, i, axis=1)", {"x=f32[3,S]", "i=i32[900]"}, kAllSchedules);
        const FusedCase& total = batch.add("z = x - sum(x, axis=0); n = sum(x, axis=0)", {"x=f32[S,20]"});
        for (const FusedCase* one : {&rows, &elements}) {
            for (size_t round = 0; round < (one == &rows ? 1 : 4); ++round) {
                const auto run = [&](int64_t size) {
                    return batch.run(*one, {size},
                                     round == 0 ? std::vector<fusion::Plan>{} : other_plans(*one, {size}, round));
                };
                for (const int64_t size : {0, 50}) {
                    const std::string findings = run(size).findings;
                    EXPECT_THAT(findings, HasSubstr("[assertion]"));
                    EXPECT_THAT(findings, testing::Not(HasSubstr("out-of-bounds")));
                }
                const FusedOutcome outcome = run(101);
                EXPECT_EQ(outcome.findings + outcome.comparison.mismatch, "");
                EXPECT_GT(outcome.comparison.compared, 900U);
            }
        }
        for (const FusedCase* one : {&total, &elements}) {
            for (const int64_t size : {one == &total ? 0 : 101, 3000, 70001}) {
                const FusedOutcome outcome = batch.run(*one, {size});
                EXPECT_EQ(outcome.findings + outcome.comparison.mismatch, "") << one->text << " at " << size;
                EXPECT_GE(outcome.comparison.compared, 20U);
            }
        }
    }
}

}  // namespace
}  // namespace ascrig::test
