// Small slips, as a person would make them.
#pragma once

#include <cstdint>
#include <string_view>

#include "mutation/dice.h"
#include "mutation/program.h"

namespace ascrig::mutation {

// A pair is both halves of one sync, such as a SetFlag and its WaitFlag. Without it the protocol still holds, so only
// the order of the accesses can give the slip away. The ids of an Mmad or a Fixpipe are its unit flag and whether it
// accumulates.
enum class Mutation : uint8_t { drop_sync, drop_pair, move_sync, change_pipe, change_id, shift_offset, shift_length };
inline constexpr std::string_view kMutationNames[] = {
    "drop a sync", "drop a pair", "move a sync", "change a pipe", "change an id", "shift an offset", "shift a length",
};

enum class Reach : uint8_t { one_core, every_core };

// False if the program has no step that the mutation applies to.
bool mutate(Program& program, Mutation mutation, Reach reach, Dice& dice);

}  // namespace ascrig::mutation
