// What all cores share: L2, HBM and the links. Each serves copies in the order in which they start.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>

#include "chip/rates.h"
#include "timing/l2_cache.h"

namespace ascrig::timing {

class MemorySystem {
public:
    MemorySystem(const chip::Rates& rates, std::span<const uint64_t> region_bytes)
        : rates_(rates), cache_(rates.l2_bytes, region_bytes) {}

    struct Service {
        double end;   // the pipe is free
        double done;  // the bytes have arrived
    };
    Service serve(const Record& copy, double start, uint32_t core);

    double hbm_bytes() const { return hbm_bytes_; }

private:
    struct Fetch {
        uint64_t offset;
        uint32_t region;
        uint32_t core;
        double end;
    };

    Service serve_over_link(const Record& copy, double start);
    double hbm_load(double now);

    const chip::Rates& rates_;
    L2Cache cache_;
    double l2_free_ = 0;
    double hbm_free_ = 0;
    double hbm_bytes_ = 0;
    double hbm_load_ = 0;
    double span_start_ = 0;
    double recent_hbm_ns_ = 0;
    std::map<uint32_t, double> links_free_;
    std::array<Fetch, 256> fetches_{};  // the latest that bypassed L2
};

}  // namespace ascrig::timing
