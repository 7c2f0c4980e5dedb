// One schedule of a nest, as a function of the kernel.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "fuse/emit.h"

namespace ascrig::fuse {
namespace {

using Role = Buffer::Role;

constexpr std::string_view kAxisLetters = "ijklmnpqr";

std::string letters_of(Axes axes, bool is_upper) {
    std::string letters;
    for (size_t axis = 0; axis < kAxisLetters.size(); ++axis) {
        if ((axes >> axis & 1) != 0) letters += static_cast<char>(kAxisLetters[axis] + (is_upper ? 'A' - 'a' : 0));
    }
    return letters;
}

class NestWriter {
public:
    NestWriter(const Compiled& compiled, size_t nest, const Schedule& schedule)
        : compiled_(compiled), symbols_(field_names(compiled.program.graph)), number_(nest), schedule_(schedule) {
        std::map<std::string, int> seen;
        const auto numbered = [&](const std::string& stem) {
            const int count = seen[stem]++;
            return count == 0 ? stem : stem + std::to_string(count + 1);
        };
        for (const Step& access : schedule.accesses) views_.push_back(numbered(tensor_name(access) + "_view"));
        for (const Buffer& buffer : schedule.buffers) {
            const std::string stem = buffer.role == Role::temporary ? "v"
                                     : buffer.role == Role::kept    ? "kept"
                                                                    : "total";
            buffers_.push_back(buffer.has_slots() ? numbered(tensor_name(schedule.accesses[buffer.access]) +
                                                             (buffer.role == Role::output ? "_out" : "_in"))
                                                  : stem + std::to_string(seen[stem]++));
        }
    }

    std::string write(const std::string& signature) {
        const Nest& nest = schedule_.nest;
        write_buffers();
        if (schedule_.has(Action::load_nddma)) line("NdDmaDci();");
        open("while (tile.next())");
        for (const Section& section : schedule_.sections) write_section(section);
        close();
        line("pipeline.drain();");
        const std::string space = fmt::format("{}, {{{}}}, {}, {}", nest.sizes.size(), to_text(nest.sizes, symbols_),
                                              schedule_.alignment, axes_name(schedule_.accumulated()));
        Names axes;
        for (size_t axis = 0; axis < nest.sizes.size(); ++axis)
            axes.push_back(fmt::format("{} < {}", kAxisLetters[axis], nest.sizes[axis].text(symbols_)));
        std::string text = fmt::format("// Over {}: {}.\n{} {{\n", join(axes), schedule_.name(), signature);
        for (const Axes one : named_axes_)
            text += fmt::format("    constexpr Axes k{} = {:#b};\n", letters_of(one, true), one);
        for (const std::string& symbol : symbols_) {
            if ((body_ + space).find(symbol) != std::string::npos)
                text += fmt::format("    const int64_t {0} = gm.tiling.{0};\n", symbol);
        }
        return text +
               fmt::format("    Tiles tile({{{}}}, plan);\n    Pipeline pipeline(pipe);\n{}}}\n\n", space, body_);
    }

private:
    const std::string& tensor_name(const Step& access) const { return compiled_.program.tensors[access.tensor].name; }

    std::string axes_name(Axes axes) {
        if (axes == 0) return "Axes{}";
        named_axes_.insert(axes);
        return "k" + letters_of(axes, true);
    }

    void line(const std::string& text) { body_ += text.empty() ? "\n" : std::string(4 * depth_, ' ') + text + "\n"; }

    void open(const std::string& head) {
        line(head.empty() ? "{" : head + " {");
        ++depth_;
    }

    void close() {
        --depth_;
        line("}");
    }

    void write_buffers() {
        std::set<int> used;
        for (const Section& section : schedule_.sections) {
            for (const Instruction& one : section.instructions) used.insert(one.access);
        }
        used.erase(-1);
        for (const int index : used) {
            const Step& access = schedule_.accesses[index];
            line(fmt::format("const View {}{{{}, {{{}}}}};", views_[index], access.offset.text(symbols_),
                             to_text(access.strides, symbols_)));
        }
        for (size_t index = 0; index < buffers_.size(); ++index) {
            const Buffer& buffer = schedule_.buffers[index];
            const std::string type = kernel_type(buffer.type);
            const std::string count =
                buffer.role == Role::staging
                    ? fmt::format("Staging(tile.full, {}, sizeof({})).count", views_[buffer.access], type)
                    : fmt::format("tile.full.capacity({}){}", axes_name(buffer.axes),
                                  buffer.type == ElementType::boolean ? " / 8" : "");
            line(fmt::format("const auto {} = ub.take{}<{}>({});", buffers_[index], buffer.has_slots() ? "_slots" : "",
                             type, count));
        }
        line("");
    }

    std::string buffer_name(int buffer) const {
        return buffers_[buffer] + (schedule_.buffers[buffer].has_slots() ? "[slot]" : "");
    }

    static std::string count_name(Axes axes) { return axes == 0 ? "1" : "n_" + letters_of(axes, false); }

    std::string spell(const Section& section, const Instruction& one) {
        const std::string text =
            one.action == Action::accumulate ? one.text + "::accumulate(pipeline, $0, $1, $n)" : one.text;
        std::string result;
        for (size_t at = 0; at < text.size(); ++at) {
            if (text[at] != '$') {
                result += text[at];
                continue;
            }
            switch (const char letter = text[++at]) {
                case 'd': result += buffer_name(one.buffer); break;
                case 'n': result += count_name(one.axes); break;
                case 'c': result += fmt::format("tile.capacity({})", axes_name(one.axes)); break;
                case 'a': result += axes_name(one.axes); break;
                case 'f': result += axes_name(section.instructions[one.operands[0]].axes); break;
                case 'r': result += axes_name(schedule_.nest.reduced); break;
                case 'g': result += "gm." + tensor_name(schedule_.accesses[one.access]) + "_"; break;
                case 'v': result += views_[one.access]; break;
                default: result += buffer_name(section.instructions[one.operands[letter - '0']].buffer);
            }
        }
        return result + ";";
    }

    // On the 910B, a vector instruction needs a barrier to see an earlier one, or to overwrite what that reads.
    void order_after_earlier(const Section& section, const Instruction& one) {
        if (compiled_.target.chip->architecture.orders_vector_pipe) return;
        constexpr int kScratch = -1;
        std::set<int> reads;
        for (const int operand : one.operands) reads.insert(section.instructions[operand].buffer);
        std::set<int> writes{one.action == Action::accumulate ? section.instructions[one.operands[0]].buffer
                                                              : one.buffer};
        if (one.action != Action::vector || !one.library.empty()) writes.insert(kScratch);
        if (one.action == Action::reduce) writes.insert(reads.begin(), reads.end());
        const auto is_written = [&](int buffer) { return written_.contains(buffer); };
        const auto is_touched = [&](int buffer) { return written_.contains(buffer) || read_.contains(buffer); };
        if (std::ranges::any_of(reads, is_written) || std::ranges::any_of(writes, is_touched)) barrier();
        read_.insert(reads.begin(), reads.end());
        written_.insert(writes.begin(), writes.end());
    }

    void barrier() {
        if (!written_.empty()) line("PipeBarrier<PIPE_V>();");
        read_.clear();
        written_.clear();
    }

    void write_computation(const Section& section) {
        const Axes always = schedule_.nest.all_axes();
        Axes guard = always;
        for (const Instruction& one : section.instructions) {
            if (one.loads() || one.action == Action::store || one.action == Action::total) continue;
            if (one.depends != guard && guard != always) {
                barrier();
                close();
            }
            if (one.depends != guard && one.depends != always)
                open(fmt::format("if (tile.moved({}))", axes_name(one.depends)));
            guard = one.depends;
            order_after_earlier(section, one);
            line(spell(section, one));
        }
        read_.clear();
        written_.clear();
    }

    void write_totals(const Section& section, bool have_ended) {
        for (const Instruction& one : section.instructions) {
            if (one.action != Action::accumulate) continue;
            const std::string total = buffers_[section.instructions[one.operands[0]].buffer];
            if (!have_ended) {
                line(fmt::format("{}::clear(pipeline, {}, tile.count({}));", one.text, total, axes_name(one.axes)));
            } else if (schedule_.folding == Folding::across_cores) {
                line(fmt::format("{}::exchange(pipeline, {}, gm.workspace + {}, tile, {}, ub);", one.text, total,
                                 exchange_offset(compiled_, number_, exchanges_++), axes_name(one.axes)));
            }
        }
    }

    void write_section(const Section& section) {
        write_totals(section, false);
        const bool is_once = !section.is_inner && schedule_.folding == Folding::across_cores;
        if (section.is_inner) open("for (tile.rewind(); tile.next_inner();)");
        if (is_once) open("if (tile.part() == 0)");
        std::set<Axes> counted;
        for (const Instruction& one : section.instructions) {
            const bool counts = one.action == Action::accumulate || one.text.find("$n") != std::string::npos;
            if (counts && one.axes != 0 && counted.insert(one.axes).second)
                line(fmt::format("const int32_t {} = tile.count({});", count_name(one.axes), axes_name(one.axes)));
        }
        const auto copies = [](const Instruction& one) { return one.loads() || one.action == Action::store; };
        line(std::ranges::any_of(section.instructions, copies) ? "const uint32_t slot = pipeline.begin_loads();"
                                                               : "pipeline.begin_loads();");
        for (const Instruction& one : section.instructions) {
            if (!one.loads()) continue;
            const bool is_guarded = one.depends != schedule_.nest.all_axes();
            line((is_guarded ? fmt::format("if (tile.stale({})) ", axes_name(one.depends)) : "") + spell(section, one));
        }
        line("");
        line("pipeline.begin_compute();");
        write_computation(section);
        line("");
        line("pipeline.begin_stores();");
        for (const Instruction& one : section.instructions) {
            if (one.action == Action::store) line(spell(section, one));
        }
        line("pipeline.end_tile();");
        if (section.is_inner || is_once) close();
        write_totals(section, true);
    }

    const Compiled& compiled_;
    const Names symbols_;
    const size_t number_;
    const Schedule& schedule_;
    Names views_;
    Names buffers_;
    std::set<Axes> named_axes_;
    std::set<int> read_;  // since the last barrier
    std::set<int> written_;
    std::string body_;
    size_t depth_ = 1;
    size_t exchanges_ = 0;
};

}  // namespace

std::string nest_text(const Compiled& compiled, size_t nest, size_t schedule) {
    const std::string signature = fmt::format(
        "__aicore__ inline void run_nest{}_schedule{}(const Operands& gm, const Plan& plan, TPipe& pipe, Arena ub)",
        nest, schedule);
    return NestWriter(compiled, nest, compiled.nests[nest].schedules[schedule]).write(signature);
}

}  // namespace ascrig::fuse
