// Chooses the base block of one core's product, and how much of A and B stays in L1.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/tiling/problem.h"

namespace ascrig::tiling {
namespace {

using matmul_tiling::ScheduleType;
using matmul_tiling::TPosition;

constexpr int64_t kAccumulatorBytes = 4;
constexpr int64_t kQuantFactorBytes = 8;
constexpr int64_t kElementsPerScale = 32;
// A longer side would leave L0A or L0B no room for two buffers of a useful depth.
constexpr int64_t kLongestSide = 256;
constexpr int64_t kMostStepsOfNBuffer = 3;
constexpr double kUnevenBlocksPenalty = 1.1;

struct Plan {
    Block base{};
    int64_t l0_buffers = 2;
    int64_t l1_buffers = 2;
    int64_t step_m = 1, step_n = 1, step_k = 1;
};

class Planner {
public:
    Planner(const Problem& problem, const Block& single)
        : problem_(problem), request_(problem.request), memory_(problem.memory), single_(single) {}

    Plan best_plan() const {
        const auto ms = lengths("baseM", &Extents::m, single_.m, problem_.grain.m, kLongestSide);
        const auto ns = lengths("baseN", &Extents::n, single_.n, problem_.grain.n, kLongestSide);
        const auto ks = lengths("baseK", &Extents::k, single_.k, problem_.grain.k, memory_.l0a / kFractalRows);
        // Double buffers are given up last.
        for (const auto& [l0_buffers, l1_buffers] : {std::pair{2, 2}, {2, 1}, {1, 2}, {1, 1}}) {
            std::optional<Plan> best;
            for (const int64_t m : ms) {
                for (const int64_t n : ns) {
                    const std::optional<Plan> plan = deepest({{m, n, 0}, l0_buffers, l1_buffers}, ks);
                    if (plan && (!best || rank(*plan) < rank(*best))) best = plan;
                }
            }
            if (best) return with_fuller_l1(*best);
        }
        const Plan least = with_least_steps({{ms.back(), ns.back(), ks.back()}, 1, 1});
        const char* lack = lack_of(least);
        throw Refusal(fmt::format("no base block fits: with baseM = {}, baseN = {} and baseK = {}, {}", least.base.m,
                                  least.base.n, least.base.k, lack != nullptr ? lack : "a memory is too small"));
    }

    void write(const Plan& plan, TCubeTiling& tiling) const {
        const auto set = [](int32_t& field, int64_t value) { field = static_cast<int32_t>(value); };
        set(tiling.baseM, plan.base.m);
        set(tiling.baseN, plan.base.n);
        set(tiling.baseK, plan.base.k);
        set(tiling.stepM, plan.step_m);
        set(tiling.stepN, plan.step_n);
        set(tiling.stepKa, plan.step_k);
        set(tiling.stepKb, plan.step_k);
        set(tiling.depthA1, depth_a(plan));
        set(tiling.depthB1, depth_b(plan));
        set(tiling.dbL0A, plan.l0_buffers);
        set(tiling.dbL0B, plan.l0_buffers);
        const bool one_block = plan.base.m >= single_.m && plan.base.n >= single_.n;
        set(tiling.dbL0C, !one_block && 2 * l0c_bytes(plan) <= memory_.l0c ? 2 : 1);
        set(tiling.shareL1Size, l1_bytes(plan));
        set(tiling.shareL0CSize, tiling.dbL0C * l0c_bytes(plan));
    }

private:
    // What a side of the base block may be, longest first.
    std::vector<int64_t> lengths(const char* name, int32_t Extents::*extent, int64_t single, int64_t grain,
                                 int64_t longest) const {
        const int64_t whole = padded_to(single, grain);
        if (const int64_t fixed = request_.base.*extent; fixed > 0) {
            // Only the depth of float matrices can be half a fractal's rows.
            const int64_t multiple = extent == &Extents::k && problem_.a_bits == 32 ? kFractalRows / 2 : grain;
            // The documents bound M and N alone, and production tilings fix a K that is deeper than the matrices.
            if (fixed % multiple != 0 || (fixed > whole && extent != &Extents::k)) {
                throw Refusal(fmt::format(
                    "SetFixSplit's {} = {} must be a multiple of {}, and at most {}, which holds a core's block", name,
                    fixed, multiple, whole));
            }
            return {fixed};
        }
        const int64_t least = std::min(padded_to(std::max(request_.least_base.*extent, 1), grain), whole);
        const int64_t most = request_.most_base.*extent > 0 ? padded_to(request_.most_base.*extent, grain) : whole;
        std::vector<int64_t> found;
        for (int64_t length = std::min({whole, most, std::max(longest / grain * grain, least)}); length >= least;
             length -= grain) {
            found.push_back(length);
        }
        if (found.empty()) throw Refusal(fmt::format("SetSplitRange's least {} is above its most", name));
        return found;
    }

    // All of K if it fits, or else a power of two, which divides most.
    std::optional<Plan> deepest(Plan plan, const std::vector<int64_t>& ks) const {
        for (const int64_t k : ks) {
            if (k != ks.front() && k != ks.back() && !std::has_single_bit(static_cast<uint64_t>(k))) continue;
            plan.base.k = k;
            plan = with_least_steps(plan);
            if (lack_of(plan) == nullptr) return plan;
        }
        return std::nullopt;
    }

    Plan with_least_steps(Plan plan) const {
        if (request_.schedule == ScheduleType::N_BUFFER_33) {
            plan.step_m = parts_of(single_.m, plan.base.m);
            plan.step_k = parts_of(single_.k, plan.base.k);
        }
        return plan;
    }

    Plan with_fuller_l1(Plan plan) const {
        const auto grow = [&](int64_t Plan::*step, int64_t most) {
            for (Plan next = plan; ++(next.*step) <= most && lack_of(next) == nullptr;) plan = next;
        };
        const int64_t k_blocks = parts_of(single_.k, plan.base.k);
        grow(&Plan::step_k, std::min(k_blocks, memory_.l1 / kElementsPerScale));
        // So that the rows of a step start on GM's lines, as with the vendor's tilings.
        if (plan.step_k < k_blocks)
            plan.step_k = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(plan.step_k)));
        if (request_.schedule == ScheduleType::OUTER_PRODUCT && plan.step_k == k_blocks) {
            grow(&Plan::step_m, std::min<int64_t>(2, parts_of(single_.m, plan.base.m)));
            grow(&Plan::step_n, std::min<int64_t>(2, parts_of(single_.n, plan.base.n)));
        }
        return plan;
    }

    // A matrix that L1 holds whole needs no second buffer.
    int64_t depth(const Plan& plan, int64_t step, int64_t base, int64_t single) const {
        const bool whole = step * base >= single && plan.step_k * plan.base.k >= single_.k;
        return step * plan.step_k * (whole ? 1 : plan.l1_buffers);
    }
    int64_t depth_a(const Plan& plan) const { return depth(plan, plan.step_m, plan.base.m, single_.m); }
    int64_t depth_b(const Plan& plan) const { return depth(plan, plan.step_n, plan.base.n, single_.n); }

    int64_t l0c_bytes(const Plan& plan) const { return plan.base.m * plan.base.n * kAccumulatorBytes; }

    int64_t l1_bytes(const Plan& plan) const {
        const auto bytes_of = [&](const Matrix& matrix, const Matrix& scale, int64_t elements, int64_t bits) {
            const bool loads_scales = request_.is_scaled && scale.position != TPosition::TSCM;
            return (matrix.position == TPosition::TSCM ? 0 : elements * bits / 8) +
                   (loads_scales ? elements / kElementsPerScale : 0);
        };
        const Block& base = plan.base;
        return bytes_of(request_.a, request_.scale_a, depth_a(plan) * base.m * base.k, problem_.a_bits) +
               bytes_of(request_.b, request_.scale_b, depth_b(plan) * base.n * base.k, problem_.b_bits) +
               base.n * (problem_.bias_bits / 8 + (request_.has_quant_vector ? kQuantFactorBytes : 0));
    }

    // Null if the plan fits. Each test keeps the products of the next within 64 bits.
    const char* lack_of(const Plan& plan) const {
        const Block& base = plan.base;
        const int64_t accumulators = request_.schedule == ScheduleType::OUTER_PRODUCT ? 2 : 1;
        if (base.m * base.n > memory_.l0c / kAccumulatorBytes / accumulators) return "C does not fit L0C";
        if (base.m * base.k * problem_.a_bits / 8 * plan.l0_buffers > memory_.l0a) return "A does not fit L0A";
        if (base.n * base.k * problem_.b_bits / 8 * plan.l0_buffers > memory_.l0b) return "B does not fit L0B";
        if (request_.has_bias && base.n * kAccumulatorBytes > memory_.bias_table)
            return "the bias does not fit its table";
        if (request_.schedule == ScheduleType::N_BUFFER_33 &&
            std::max(plan.step_m, plan.step_k) > kMostStepsOfNBuffer) {
            return "a core's block of A is more than the 3 by 3 base blocks of N_BUFFER_33";
        }
        return l1_bytes(plan) > memory_.l1 ? "A and B do not fit L1" : nullptr;
    }

    // Less is better. Each row of base blocks loads all of B, and each column all of A.
    std::tuple<bool, double, int64_t, int64_t> rank(const Plan& plan) const {
        const Block& base = plan.base;
        // A kernel that takes C into UB needs a buffer for the block, and as a rule another for what it makes of it.
        const bool c_in_ub = request_.c.position != TPosition::GM && request_.c.position != TPosition::CO1;
        const bool crowds_ub = c_in_ub && 2 * base.m * base.n * problem_.c_bits / 8 > memory_.ub;
        const bool cuts_outer_product = request_.schedule == ScheduleType::OUTER_PRODUCT && base.k < single_.k;
        const int64_t rows = parts_of(single_.m, base.m);
        const int64_t columns = parts_of(single_.n, base.n);
        const bool even = (rows == 1 || single_.m % base.m == 0) && (columns == 1 || single_.n % base.n == 0);
        const double loaded =
            static_cast<double>(rows * single_.n + columns * single_.m) * (even ? 1 : kUnevenBlocksPenalty);
        return {crowds_ub || cuts_outer_product, loaded, -base.k, base.m};
    }

    const Problem& problem_;
    const Request& request_;
    const Memories& memory_;
    const Block single_;
};

}  // namespace

void split_within_core(const Problem& problem, const Block& single, TCubeTiling& tiling) {
    const Planner planner(problem, single);
    planner.write(planner.best_plan(), tiling);
}

}  // namespace ascrig::tiling
