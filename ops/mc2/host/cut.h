// The formulaic tiling: cuts m rows into tiles, so that one tile's matmul takes as long as another's collective.
// The thresholds are the vendor's, and so is the result.
#pragma once

#include <algorithm>
#include <string>

#include "cost_models.h"

namespace mc2 {

// Long tiles, and at most one other. That is usually shorter, since nothing hides the first or the last step.
struct Cut {
    int64_t count = 1;
    int64_t rows = 0;
    int64_t tail_rows = 0;
    bool tail_is_first = false;
    const char* reason = "";

    int64_t tiles() const { return count + (tail_rows > 0 ? 1 : 0); }
};

// The whole problem, with no overlap.
struct Estimate {
    double matmul_us = 0;
    double collective_us = 0;

    bool is_compute_bound() const { return matmul_us >= collective_us; }
    double imbalance() const { return std::max(matmul_us, collective_us) / std::min(matmul_us, collective_us); }
};

class Cutter {
public:
    // No size of the problem may be 0.
    explicit Cutter(const Problem& problem)
        : problem_(problem),
          matmul_(problem),
          hccl_(problem, matmul_),
          estimate_{matmul_.time(problem.m, problem.shards()), hccl_.time(problem.m)},
          m_(problem.m),
          tail_(matmul_.least_rows()) {}

    const MatmulModel& matmul() const { return matmul_; }
    const Estimate& estimate() const { return estimate_; }

    Cut cut() const { return Cutter(*this).run(); }

private:
    Cut run() {
        adjust_short_tile();
        if (problem_.gathers() && estimate_.collective_us < matmul_.own_shard_time() && m_ <= matmul_.most_rows() &&
            problem_.k <= 32768) {
            return {1, m_, 0, false, "the own shard's matmul hides the whole collective"};
        }
        if (m_ < 2 * tail_) return {1, m_, 0, false, "there are too few rows for two tiles that are worth a round"};

        least_tail_ = tail_;
        fit_long_tiles(balancing_rows());
        if (problem_.collective == Collective::all_reduce) {
            settle_all_reduce();
        } else {
            settle_sharded();
        }
        if (tail_ == rows_) {
            ++count_;
            tail_ = 0;
        }
        return {count_, rows_, tail_, !problem_.gathers() && !is_compute_bound(), reason()};
    }

    const char* reason() const {
        if (is_starved_gather()) return "the collective takes far longer than the matmul, so tiles are short";
        return is_compute_bound() ? "the matmul takes longer, so it hides a long tile's collective"
                                  : "the collective takes longer, so it hides a long tile's matmul";
    }

    bool is_compute_bound() const { return estimate_.is_compute_bound(); }
    bool has_large_weights() const { return problem_.n * problem_.k >= 32 * kMi; }
    bool is_starved_gather() const {
        return problem_.gathers() && estimate_.collective_us > 2 * estimate_.matmul_us && problem_.k >= 8192;
    }

    int64_t most_tiles() const {
        const bool is_middling = m_ > 2048 && m_ <= 4096;
        return problem_.gathers() && hccl_.is_contended() && !is_middling ? 8 : 16;
    }

    void adjust_short_tile() {
        const double matmul = estimate_.matmul_us;
        const double collective = estimate_.collective_us;
        const bool would_stay_whole = m_ < 2 * tail_;
        switch (problem_.collective) {
            case Collective::all_gather:
                if (is_starved_gather() ||
                    (!is_compute_bound() && would_stay_whole && problem_.overlapped_shards() > 2)) {
                    if (problem_.n > 2048 && m_ <= 512) unit_ = kBaseRows / 2;
                    tail_ = unit_;
                }
                break;
            case Collective::reduce_scatter:
                if (collective > 1.5 * matmul && problem_.n >= 4096 && problem_.k >= 1024) tail_ = kBaseRows;
                if (2 * collective <= matmul && matmul < 3 * collective) {
                    tail_ = std::max(tail_, 4 * kMi / problem_.n / problem_.overlapped_shards());
                }
                break;
            case Collective::all_reduce:
                if (estimate_.imbalance() < 2 && would_stay_whole && has_large_weights()) tail_ /= 2;
                break;
        }
    }

    // The rows whose quicker step lasts as long as the short tile's slower one.
    int64_t balancing_rows() const {
        if (is_starved_gather()) return tail_;
        if (!is_compute_bound()) return matmul_.rows_in(hccl_.time(tail_));
        if (problem_.gathers() && problem_.ranks > 2) return hccl_.rows_in(matmul_.own_shard_time());
        return hccl_.rows_in(matmul_.time(tail_, problem_.overlapped_shards()));
    }

    void fit_long_tiles(int64_t wanted) {
        wanted = std::min(std::max(wanted, tail_), m_ - tail_);
        const bool is_narrow_pair = problem_.ranks <= 2 && std::min(problem_.n, problem_.k) < 2048;
        const int64_t excess = wanted % unit_;
        const bool rounds_up = is_compute_bound() ? excess > unit_ / 2 || is_narrow_pair : excess > 3 * unit_ / 4;
        rows_ = std::min(down(wanted) + (rounds_up ? unit_ : 0), matmul_.most_rows());
        count_ = std::max<int64_t>(1, (m_ - 3 * tail_ / 4) / rows_);
    }

    void settle_sharded() {
        const int64_t surplus = rest() - tail_;
        bool fits_badly = (surplus < 0 || surplus >= tail_) && 2 * tail_ >= rows_;
        if (fits_badly && count_ <= 2 && (!is_compute_bound() || (has_large_weights() && tail_ >= unit_))) {
            rows_ = tail_;
            count_ = std::max<int64_t>(1, (m_ - tail_) / rows_);
            fits_badly = false;
        }
        if (!problem_.gathers() && count_ == 1) {
            spread_rest();
            fits_badly = false;
        }
        if (fits_badly && rows_ <= rest()) {
            ++count_;
            make_rest_the_tail();
        }
        if (tiles() > most_tiles() && m_ % (most_tiles() * unit_) == 0) set_rows(m_ / most_tiles());
        limit_tiles();
        tail_ = rest();
        even_out();
    }

    void even_out() {
        if (rows_ > 1024) {
            rows_ = parts_of(m_ - up(tail_), count_);
            tail_ = rest();
            return;
        }
        const int64_t least = std::max(unit_, least_tail_);
        if (tail_ > 0 && tail_ < least && rows_ > 2 * least && tail_ + unit_ * count_ <= rows_) {
            tail_ += unit_ * count_;
            rows_ -= unit_;
        }
        if (tail_ > rows_ && m_ / tiles() > unit_ * tiles()) {
            rows_ = up(m_ / tiles());
            tail_ = rest();
        }
    }

    void settle_all_reduce() {
        spread_rest();
        if (is_compute_bound() && problem_.k > problem_.n && rows_ < 2 * least_tail_ && m_ > 8 * rows_) {
            set_rows(down(std::max(2 * least_tail_, m_ / 8)));
        }
        limit_tiles();
        if (tail_ >= rows_ + unit_) set_rows(up(m_ / tiles()));
        if (estimate_.imbalance() > 1.75 && tail_ >= rows_ + unit_ && (count_ + 2) * unit_ <= tail_ &&
            tail_ <= 2 * count_ * unit_) {
            set_rows(up(rows_ + unit_));
        }
        if (!is_compute_bound() && count_ == 1) {
            if ((up(tail_) <= 512 && rows_ > 512) || tail_ % unit_ <= 16) tail_ = up(tail_);
            rows_ = m_ - tail_;
        }
    }

    void make_rest_the_tail() {
        tail_ = rest();
        has_tail_ = tail_ > 0;
        if (has_tail_ && tail_ < unit_ / 2 && count_ > 1) {
            --count_;
            tail_ += rows_;
        }
    }

    void set_rows(int64_t rows) {
        rows_ = std::min(rows, m_);
        count_ = m_ / rows_;
        make_rest_the_tail();
    }

    void spread_rest() {
        if (rest() > 2 * tail_) rows_ += down((rest() - tail_) / tiles());
        make_rest_the_tail();
    }

    void limit_tiles() {
        if (tiles() > most_tiles()) set_rows(up(m_ / (most_tiles() - 1)));
    }

    int64_t tiles() const { return count_ + (has_tail_ ? 1 : 0); }
    int64_t rest() const { return m_ - count_ * rows_; }
    int64_t up(int64_t rows) const { return round_up(rows, unit_); }
    int64_t down(int64_t rows) const { return round_down(rows, unit_); }

    Problem problem_;
    MatmulModel matmul_;
    HcclModel hccl_;
    Estimate estimate_;
    int64_t m_;
    int64_t tail_;
    int64_t least_tail_ = 0;
    int64_t unit_ = kBaseRows;
    int64_t rows_ = 0;
    int64_t count_ = 1;
    bool has_tail_ = true;
};

constexpr int64_t kMostTiles = 255;  // what a collective's `repeat` holds

// So many tiles, or one for each row if there are fewer rows. They are whole blocks or fractals where that can be.
inline Cut forced_cut(int64_t m, int64_t tiles) {
    if (tiles < 1 || tiles > kMostTiles) {
        throw Refusal("tile_count is " + std::to_string(tiles) + ": it must be from 1 to " +
                      std::to_string(kMostTiles) + ", or 0 to let the models choose");
    }
    tiles = std::min(tiles, m);
    int64_t rows = m / tiles;
    for (const int64_t unit : {int64_t{1}, int64_t{16}, kBaseRows}) {
        const int64_t rounded = round_up(parts_of(m, tiles), unit);
        if (tiles > 1 && rounded * (tiles - 1) < m) rows = rounded;
    }
    const char* const reason = "the number of tiles is forced";
    if (rows * tiles == m) return {tiles, rows, 0, false, reason};
    return {tiles - 1, rows, m - rows * (tiles - 1), false, reason};
}

}  // namespace mc2
