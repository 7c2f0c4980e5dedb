// Searches schedules, tiles and core counts for the least estimated time.
#pragma once

#include "fuse/estimate.h"

namespace ascrig::fuse {

// How a nest's inputs reach their places in a tile, by the names of the broadcast operators' paths.
enum class CopyPath : uint8_t { any, onedim, nddma, datacopypad, ub };

struct Candidate {
    fusion::Plan plan;
    double microseconds;
};

// The plan for all sizes up to `bounds`. A symbol that the nest does not use, or that may be any size, has -1.
struct Choice {
    Numbers bounds;
    fusion::Plan plan;
};

struct TiledNest {
    std::vector<Schedule> schedules;
    std::vector<Choice> choices;  // the first that admits the sizes is taken
};

// The fastest first. Throws Error if there is none.
std::vector<Candidate> list_candidates(const Program& program, const std::vector<Schedule>& schedules,
                                       const Numbers& symbols, const Target& target, CopyPath path);

TiledNest tile_nest(const Program& program, const Nest& nest, const Target& target, CopyPath path);

const Choice& choice_for(const TiledNest& nest, const Numbers& symbols);

}  // namespace ascrig::fuse
