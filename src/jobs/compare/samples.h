// The rows of a table of measurements, with the model that each is compared with.
#pragma once

#include <map>

#include "jobs/compare/common.h"
#include "jobs/compare/compare.h"
#include "jobs/compare/fit.h"
#include "jobs/compare/table.h"
#include "runtime/chip_file.h"

namespace ascrig::jobs::compare {

struct Sample {
    std::string fault;  // why the row cannot be priced; it then has nothing else
    Json facts = Json::object();
    std::function<double(const Numbers& constants)> modelled;
};

struct Samples {
    std::vector<Sample> rows;  // one for each of the table's
    const chip::Chip* chip = nullptr;
    Words names;  // of the constants that a refit may move
    Numbers constants;
    std::map<std::string, double> runtime::ChipFile::*section = nullptr;
};

// Both throw Error for what is wrong with the table as a whole.
Samples nddma_samples(const Table& table, const CompareRequest& request, const runtime::ChipFile& file);
Samples kernel_samples(const Table& table, const CompareRequest& request, const runtime::ChipFile& file);

}  // namespace ascrig::jobs::compare
