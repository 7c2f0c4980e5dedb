// How long a 910B takes to multiply and to communicate some rows, in microseconds.
// The figures are those of the vendor's formulaic tiling (hicann/ops-transformer, mc2/common).
#pragma once

#include <algorithm>
#include <cmath>

#include "problem.h"

namespace mc2 {

class MatmulModel {
public:
    explicit MatmulModel(const Problem& problem) : problem_(problem), least_rows_(choose_least_rows()) {
        utilisation_ = utilisation_at(least_rows_, problem.overlapped_shards());
        if (problem.collective == Collective::all_reduce && problem.k % kBaseRows != 0) utilisation_ *= kUnalignedK;
        us_per_row_ = padded_weights() / (kProductsPerCycle * kCyclesPerUs * problem.cube_cores * utilisation_);
    }

    // The shortest tile that is worth a round of its own.
    int64_t least_rows() const { return least_rows_; }
    double utilisation() const { return utilisation_; }
    bool outgrows_l2() const { return utilisation_ < kInL2; }

    double time(int64_t rows, int64_t shards) const { return std::max(rows, kBaseRows) * shards * us_per_row_; }
    int64_t rows_in(double time) const {
        return std::max(kBaseRows, static_cast<int64_t>(time / (problem_.overlapped_shards() * us_per_row_)));
    }

    // By itself a shard may keep fewer cores busy than a tile of all the others does.
    double own_shard_time() const { return time(problem_.m, 1) * utilisation_ / utilisation_at(problem_.m, 1); }

    // The shortest tile is also the longest if one more row of blocks would cost it its share of L2.
    int64_t most_rows() const {
        const int64_t shards = problem_.overlapped_shards();
        const int64_t cores = problem_.cube_cores;
        const Wave wave = wave_of(least_rows_, shards);
        if (wave.mebibytes > kL2Mebibytes || wave.across <= cores) return problem_.m;
        const int64_t more_blocks = std::min(wave.down + shards, cores) - std::min(wave.down, cores);
        const int64_t room = (wave.mebibytes <= kEasyMebibytes ? kEasyMebibytes : kL2Mebibytes) - wave.mebibytes;
        return mebibytes_of(more_blocks * wave.block_rows) > room ? round_up(least_rows_, kBaseRows) : problem_.m;
    }

private:
    static constexpr double kProductsPerCycle = 4096;
    static constexpr double kCyclesPerUs = 1843.2;
    static constexpr int64_t kEasyMebibytes = 128;
    static constexpr int64_t kL2Mebibytes = 192;
    static constexpr double kInL2 = 0.85;
    static constexpr double kFillsL2 = 0.75;
    static constexpr double kBeyondL2 = 0.65;
    static constexpr double kUnalignedK = 0.7;

    // A product's blocks, and how much input the cores have in hand at one time.
    struct Wave {
        int64_t block_rows, down, across, mebibytes;
    };

    int64_t padded_n() const { return std::max(problem_.n, kBaseRows); }
    int64_t padded_weights() const { return padded_n() * std::max(problem_.k, kBaseRows); }
    int64_t mebibytes_of(int64_t lines) const { return lines * problem_.element_bytes * problem_.k / kMi; }

    Wave wave_of(int64_t rows, int64_t shards) const {
        const int64_t block_rows = std::min(kBaseRows, rows);
        const int64_t down = parts_of(rows, block_rows) * shards;
        const int64_t across = parts_of(problem_.n, kBaseColumns);
        const int64_t cores = problem_.cube_cores;
        return {block_rows, down, across,
                mebibytes_of(std::min(down, cores) * block_rows + std::min(across, cores) * kBaseColumns)};
    }

    double utilisation_at(int64_t rows, int64_t shards) const {
        const Wave wave = wave_of(rows, shards);
        const double peak = wave.mebibytes <= kEasyMebibytes ? kInL2
                            : wave.mebibytes <= kL2Mebibytes ? kFillsL2
                                                             : kBeyondL2;
        const int64_t busy_cores = std::min(wave.down * wave.across, problem_.cube_cores);
        return peak * (static_cast<double>(busy_cores) / problem_.cube_cores);
    }

    int64_t choose_least_rows() const {
        constexpr int64_t kLeastMessageBytes = 65536;
        const int64_t for_the_link = std::max(kBaseRows, kLeastMessageBytes / problem_.bytes_per_row());
        const int64_t shards = problem_.shards();
        constexpr int64_t kLeastProductsOfManyShards = int64_t{10} << 30;
        if (shards > 2) return std::max(for_the_link, kLeastProductsOfManyShards / (padded_weights() * shards));

        constexpr int64_t kFittedCores = 20;
        constexpr int64_t kLeastProductsPerCore = (int64_t{1} << 32) / kFittedCores;
        constexpr int64_t kLeastWorkPerCore = 6 * kMi / kFittedCores;  // a result counts as 1024 products
        const int64_t by_products = kLeastProductsPerCore * problem_.cube_cores / padded_weights();
        const int64_t by_work = kLeastWorkPerCore * problem_.cube_cores / (padded_weights() / 1024 + padded_n());
        return std::max({for_the_link, 3 * kBaseRows, std::max(by_products, by_work) / shards});
    }

    Problem problem_;
    int64_t least_rows_;
    double utilisation_ = 0;
    double us_per_row_ = 0;
};

// One curve of time against size: flat, then a parabola, then a line. It is scaled by the links that a collective has.
class HcclModel {
public:
    HcclModel(const Problem& problem, const MatmulModel& matmul) : bytes_per_row_(problem.bytes_per_row()) {
        if (problem.collective != Collective::all_reduce) speed_ = problem.ranks / 4.0;
        if (problem.overlapped_shards() > 2) {
            if (matmul.outgrows_l2()) {
                slow_down(problem.gathers() ? 3 : 1.5);
            } else if (problem.k >= 8192 && problem.n > 5120) {
                slow_down(problem.gathers() ? 1.5 : 1.2);
            }
        }
        speed_ /= kBesideAMatmul;
    }

    // Whether the matmul's own traffic holds the collective up.
    bool is_contended() const { return is_contended_; }

    double time(int64_t rows) const {
        const double size = static_cast<double>(rows * bytes_per_row_) / kMi;
        if (size <= kFlatMebibytes) return kFlatUs / speed_;
        if (size <= 8) return (-0.9698202 * size * size + 27.0622573 * size + 14.769) / speed_;
        return (kUsPerMebibyte * size + kLineStartUs) / speed_;
    }

    int64_t rows_in(double time) const {
        const double us = time * speed_;
        const double size = us <= kFlatUs ? kFlatMebibytes
                            : us <= 170   ? 13.9522034 - std::sqrt(1.03111896 * (203.558059 - us))
                                          : (us - kLineStartUs) / kUsPerMebibyte;
        return static_cast<int64_t>(size * kMi) / bytes_per_row_;
    }

private:
    static constexpr double kFlatMebibytes = 1.0 / 16;
    static constexpr double kFlatUs = 18;
    static constexpr double kUsPerMebibyte = 13.58491263;
    static constexpr double kLineStartUs = 61.508333;
    static constexpr double kBesideAMatmul = 1.15;

    void slow_down(double factor) {
        speed_ /= factor;
        is_contended_ = true;
    }

    int64_t bytes_per_row_;
    double speed_ = 1;
    bool is_contended_ = false;
};

}  // namespace mc2
