#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "fuse/schedule.h"

namespace ascrig::fuse {
namespace {

using Role = Buffer::Role;

// Drops what nothing uses. Loads come first and stores last, and between them what changes most seldom leads.
void put_in_order(const Schedule& schedule, Section& section) {
    std::vector<Instruction>& list = section.instructions;
    std::vector<bool> is_used(list.size());
    std::vector<int> order;
    for (int index = static_cast<int>(list.size()); index-- > 0;) {
        if (!is_used[index] && list[index].action < Action::accumulate) continue;
        for (const int operand : list[index].operands) is_used[operand] = true;
        if (!schedule.is_guarded(section, list[index])) list[index].depends = schedule.nest.all_axes();
        const Action action = list[index].action;
        section.is_serial |=
            action == Action::scalar || action == Action::gather_rows || action == Action::gather_staged;
        order.push_back(index);
    }
    std::ranges::sort(order, {}, [&](int index) {
        const Instruction& one = list[index];
        const int phase = one.loads() ? 0 : one.action == Action::total ? 1 : one.action == Action::store ? 3 : 2;
        return std::tuple(phase, std::popcount(one.depends), one.depends, index);
    });
    std::vector<int> places(list.size());
    std::vector<Instruction> ordered;
    for (const int index : order) {
        places[index] = static_cast<int>(ordered.size());
        for (int& operand : ordered.emplace_back(list[index]).operands) operand = places[operand];
    }
    list = std::move(ordered);
}

void assign_buffers(std::vector<Buffer>& buffers, std::vector<Instruction>& list) {
    std::vector<size_t> last_use(list.size());
    std::vector<Role> roles(list.size(), Role::temporary);
    std::vector<int> accesses(list.size(), -1);
    for (size_t index = 0; index < list.size(); ++index) {
        const Instruction& user = list[index];
        if (user.loads()) {
            roles[index] = user.action == Action::load_staged ? Role::staging : Role::input;
            accesses[index] = user.access;
        }
        for (const int operand : user.operands) {
            last_use[operand] = index;
            if (user.action == Action::store) {
                roles[operand] = Role::output;
                accesses[operand] = user.access;
            } else if (roles[operand] == Role::temporary && list[operand].depends != user.depends) {
                roles[operand] = Role::kept;
            }
        }
    }

    // Nothing but totals lives from one section to the next.
    std::vector<bool> is_busy(buffers.size());
    for (size_t index = 0; index < list.size(); ++index) {
        Instruction& one = list[index];
        const auto release_operands = [&] {
            for (const int operand : one.operands) {
                const int buffer = list[operand].buffer;
                if (last_use[operand] == index && buffers[buffer].role == Role::temporary) is_busy[buffer] = false;
            }
        };
        if (one.works_in_place) release_operands();
        if (one.action < Action::total) {
            const Buffer wanted{roles[index], one.type, one.axes, accesses[index]};
            const auto serves = [&](int buffer) {
                const Buffer& other = buffers[buffer];
                return !is_busy[buffer] && other.role == wanted.role && other.type == wanted.type &&
                       other.axes == wanted.axes && other.access == wanted.access;
            };
            for (one.buffer = 0; one.buffer < std::ssize(buffers) && !serves(one.buffer);) ++one.buffer;
            if (one.buffer == std::ssize(buffers)) buffers.push_back(wanted);
            is_busy.resize(buffers.size());
            is_busy[one.buffer] = true;
        }
        if (!one.works_in_place) release_operands();
    }
}

}  // namespace

void reuse_buffers(Schedule& schedule) {
    for (Section& section : schedule.sections) {
        put_in_order(schedule, section);
        assign_buffers(schedule.buffers, section.instructions);
    }
}

}  // namespace ascrig::fuse
