// What one NDDMA call of the 950 costs, in its core's cycles. docs/nddma-cost.md has the model that uses these.
#pragma once

namespace ascrig::chip {

struct NddmaRates {
    // A line through the vendor's curve for one core's loads from GM (Ascend/mskpp): 105 ns, and 187 GB/s.
    double start = 173;
    double core_bytes_per_cycle = 113;
    // The 1.6 TB/s that all cores reach together in the vendor's data_copy example.
    double chip_bytes_per_cycle = 970;
    double line_bytes = 128;
    // So that one core alone loads 8 KiB at 35 GB/s, as in the vendor's add_high_performance example.
    double lone_latency = 200;
    // Assumed: an element that has a 32-byte block of UB to itself takes a write of its own.
    double scattered_element = 1;

    // Fitted to data/nddma-measured.tsv by scripts/fit_nddma.py.
    double latency = 332;         // with as many cores as were measured
    double gathered_line = 5.81;  // fetching a line of which single elements are wanted
    double far_element = 0.193;   // placing an element that is a line or more from the last
    double near_element = 0.889;  // or nearer: times the square of that distance in lines

    // What those measurements span.
    double fewest_cores = 16;
    double most_cores = 56;
    double least_element_bytes = 4;
    double highest_rank = 3;
    double most_elements = 24576;
};

}  // namespace ascrig::chip
