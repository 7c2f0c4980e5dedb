// Levenberg-Marquardt on the logarithms of the constants over their starts, which keeps them positive.
#include "jobs/compare/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ascrig::jobs::compare {
namespace {

constexpr double kNoise = 0.02;
constexpr double kPull = 0.1;      // doubling a constant then costs as much as an error of 1.5% in one row
constexpr double kFurthest = 4.6;  // a factor of 100
constexpr double kNudge = 1e-6;
constexpr int kMostSteps = 100;

double dot(const Numbers& left, const Numbers& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// Each row ends in its right-hand side. The matrix is positive definite, so it needs no pivots.
Numbers solve(std::vector<Numbers> rows) {
    const size_t count = rows.size();
    for (size_t pivot = 0; pivot < count; ++pivot) {
        for (size_t row = 0; row < count; ++row) {
            const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (size_t column = pivot; column <= count; ++column) rows[row][column] -= factor * rows[pivot][column];
        }
    }
    Numbers solution(count);
    for (size_t row = 0; row < count; ++row) solution[row] = rows[row][count] / rows[row][row];
    return solution;
}

}  // namespace

Numbers fit(const Errors& errors, const Numbers& start) {
    const size_t count = start.size();
    const auto constants_at = [&](const Numbers& logarithms) {
        Numbers constants = start;
        for (size_t at = 0; at < count; ++at) constants[at] *= std::exp(logarithms[at]);
        return constants;
    };
    const auto residuals_at = [&](const Numbers& logarithms) {
        Numbers residuals = errors(constants_at(logarithms));
        for (double& error : residuals) error /= std::sqrt(std::hypot(error, kNoise) + kNoise);
        for (const double logarithm : logarithms) residuals.push_back(kPull * logarithm);
        return residuals;
    };
    Numbers logarithms(count);
    Numbers residuals = residuals_at(logarithms);
    double damping = 1;
    for (int step = 0; step < kMostSteps; ++step) {
        std::vector<Numbers> slopes;
        for (size_t at = 0; at < count; ++at) {
            Numbers nudged = logarithms;
            nudged[at] += kNudge;
            Numbers& slope = slopes.emplace_back(residuals_at(nudged));
            for (size_t row = 0; row < slope.size(); ++row) slope[row] = (slope[row] - residuals[row]) / kNudge;
        }
        std::vector<Numbers> equations(count);
        for (size_t at = 0; at < count; ++at) {
            for (const Numbers& other : slopes) equations[at].push_back(dot(slopes[at], other));
            equations[at][at] += damping;
            equations[at].push_back(-dot(slopes[at], residuals));
        }
        Numbers tried = solve(equations);
        for (size_t at = 0; at < count; ++at) tried[at] = std::clamp(logarithms[at] + tried[at], -kFurthest, kFurthest);
        Numbers tried_residuals = residuals_at(tried);
        const bool is_better = dot(tried_residuals, tried_residuals) < dot(residuals, residuals);
        damping *= is_better ? 0.3 : 10;
        if (!is_better) continue;
        logarithms = std::move(tried);
        residuals = std::move(tried_residuals);
    }
    return constants_at(logarithms);
}

}  // namespace ascrig::jobs::compare
