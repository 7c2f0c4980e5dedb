// Fits a few positive constants to measurements.
#pragma once

#include <functional>
#include <vector>

namespace ascrig::jobs::compare {

using Numbers = std::vector<double>;

// The relative error of each measurement, were the constants these.
using Errors = std::function<Numbers(const Numbers& constants)>;

// Least squares in which an error above 2% counts by its size, so that one bad row does not bend the rest. Each
// constant is pulled gently towards its start, and so stays there if no measurement depends on it.
Numbers fit(const Errors& errors, const Numbers& start);

}  // namespace ascrig::jobs::compare
