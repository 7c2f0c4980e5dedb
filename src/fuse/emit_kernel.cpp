// The kernel, its tiling data, and the host's choice of a plan.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "fuse/compiler.h"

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

size_t total_count(const Schedule& schedule) {
    return std::ranges::count(schedule.buffers, Role::total, &Buffer::role);
}

// Each reduction across cores has a part of the workspace to itself.
uint64_t exchange_offset(const Compiled& compiled, size_t nest, size_t total = 0) {
    for (size_t earlier = 0; earlier < nest; ++earlier) {
        size_t most = 0;
        for (size_t number = 0; number < compiled.nests[earlier].schedules.size(); ++number) {
            const Schedule& schedule = compiled.nests[earlier].schedules[number];
            if (compiled.is_emitted(earlier, number) && schedule.folding == Folding::across_cores)
                most = std::max(most, total_count(schedule));
        }
        total += most;
    }
    return total * compiled.target.chip->vector_cores * fusion::kExchangeBytes;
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

std::string entry_text(const Compiled& compiled, const OperatorName& name, size_t launch) {
    const Program& program = compiled.program;
    Names parameters;
    std::string binding;
    for (size_t index = 0; index < program.tensors.size(); ++index) {
        const Tensor& tensor = program.tensors[index];
        const size_t place = index - program.parameter_count();
        const bool is_parameter = index < program.parameter_count();
        if (is_parameter) parameters.push_back(fmt::format("GM_ADDR {}_gm", tensor.name));
        binding +=
            fmt::format("    gm.{}_ = fusion::global_at<{}>({});\n", tensor.name, kernel_type(tensor.type),
                        is_parameter ? tensor.name + "_gm" : fmt::format("gm.workspace + data.offsets[{}]", place));
    }
    std::string calls;
    bool syncs = false;
    for (size_t nest = 0; nest < compiled.nests.size(); ++nest) {
        if (compiled.launch_of(nest) != launch) continue;
        if (!calls.empty() && program.nests[nest].level != program.nests[nest - 1].level) {
            calls += "    AscendC::SyncAll();\n";
            syncs = true;
        }
        std::vector<size_t> emitted;
        for (size_t number = 0; number < compiled.nests[nest].schedules.size(); ++number) {
            if (compiled.is_emitted(nest, number)) emitted.push_back(number);
        }
        for (const size_t number : emitted) {
            syncs |= compiled.nests[nest].schedules[number].folding == Folding::across_cores;
            calls +=
                fmt::format("    {}run_nest{}_schedule{}(gm, data.plans[{}], pipe, ub);\n",
                            emitted.size() == 1 ? "" : fmt::format("if (data.plans[{}].schedule == {}) ", nest, number),
                            nest, number, nest);
        }
    }
    const bool has_workspace =
        exchange_offset(compiled, compiled.nests.size()) != 0 || program.tensors.size() > program.parameter_count();
    return fmt::format(R"(
extern "C" __global__ __aicore__ void {0}{1}({2}, {8}GM_ADDR workspace, GM_ADDR tiling) {{
    using namespace {0}_kernel;
    REGISTER_TILING_DEFAULT({3}Tiling);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{4});
    GET_TILING_DATA_WITH_STRUCT({3}Tiling, data, tiling);
    Operands gm{{data}};
{5}{6}
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, kUbBytes);
    const fusion::Arena ub(buffer, kUbBytes);
{7}}}
)",
                       name.snake, compiled.settings.fuses ? "" : fmt::format("_{}", launch), join(parameters),
                       name.camel, syncs ? "MIX_AIV_1_0" : "AIV_ONLY",
                       has_workspace ? "    gm.workspace = AscendC::GetUserWorkspace(workspace);\n" : "", binding,
                       calls, has_workspace ? "" : "[[maybe_unused]] ");
}

std::string kernel_text(const Compiled& compiled, const OperatorName& name, const Names& statements) {
    std::string text = fmt::format("// For the {}:\n//\n", compiled.target.chip->soc_name);
    for (const std::string& statement : statements) text += "//     " + statement + "\n";
    std::string functions;
    for (size_t nest = 0; nest < compiled.nests.size(); ++nest) {
        for (size_t number = 0; number < compiled.nests[nest].schedules.size(); ++number) {
            if (!compiled.is_emitted(nest, number)) continue;
            functions += NestWriter(compiled, nest, compiled.nests[nest].schedules[number])
                             .write(fmt::format("__aicore__ inline void run_nest{}_schedule{}(const Operands& gm, "
                                                "const Plan& plan, TPipe& pipe, Arena ub)",
                                                nest, number));
        }
    }
    text += fmt::format("#include \"{}_tiling.h\"\n", name.snake);
    const auto mentions = [&](const char* word) { return functions.find(word) != std::string::npos; };
    if (mentions("gather_")) text += "#include \"fusion/gathers.h\"\n";
    text += "#include \"fusion/moves.h\"\n";
    if (mentions("Reduction<")) text += "#include \"fusion/reductions.h\"\n";
    if (mentions("Elements ")) text += "#include \"fusion/scalars.h\"\n";
    text += fmt::format(
        "\nnamespace {}_kernel {{\n\nusing namespace AscendC;\nusing namespace fusion;\n\n"
        "constexpr uint32_t kUbBytes = {} * 1024;\n\nstruct Operands {{\n    const {}Tiling& tiling;\n"
        "    GM_ADDR workspace = nullptr;\n",
        name.snake, compiled.target.ub_bytes() / 1024, name.camel);
    for (const Tensor& tensor : compiled.program.tensors) {
        text += fmt::format("    GlobalTensor<{}> {}_{{}};  // {}\n", kernel_type(tensor.type), tensor.name,
                            describe(tensor.type, tensor.shape, compiled.program.graph.symbols));
    }
    text += fmt::format("}};\n\n{}}}  // namespace {}_kernel\n", functions, name.snake);
    for (size_t launch = 0; launch < std::max<size_t>(compiled.launch_count(), 1); ++launch)
        text += entry_text(compiled, name, launch);
    return text;
}

std::string tiling_text(const Compiled& compiled, const OperatorName& name) {
    const Program& program = compiled.program;
    std::string text =
        fmt::format("#pragma once\n\n#include \"fusion/plan.h\"\n\nstruct {}Tiling {{\n    fusion::Plan plans[{}];\n",
                    name.camel, std::max<size_t>(compiled.nests.size(), 1));
    for (const std::string& symbol : field_names(program.graph)) text += fmt::format("    int64_t {};\n", symbol);
    if (const size_t count = program.tensors.size() - program.parameter_count(); count != 0)
        text += fmt::format("    int64_t offsets[{}];  // of tensors in the workspace\n", count);
    return text + "};\n";
}

// NumPy has no extreme of nothing, and indices have 32 bits.
std::string refusals_text(const Graph& graph, const Names& fields) {
    std::set<std::string> lines;
    for (const Node& node : graph.nodes) {
        if (!node.length.constant())
            lines.insert(fmt::format("    if ({} >= INT32_MAX) return {{\"a gathered axis is too long\"}};\n",
                                     node.length.text(fields)));
        if (node.kind != Kind::reduce || node.function <= Function::multiply) continue;
        for (size_t axis = 0; axis < node.shape.size(); ++axis) {
            const Size& size = graph.nodes[node.operands[0]].shape[axis];
            if (size == node.shape[axis] || size.constant()) continue;
            lines.insert(fmt::format("    if ({} == 0) return {{\"an empty axis has no {}\"}};\n", size.text(fields),
                                     name_of(node.function)));
        }
    }
    return join({lines.begin(), lines.end()}, "");
}

std::string plan_text(const Compiled& compiled, const OperatorName& name) {
    const Program& program = compiled.program;
    const Names fields = field_names(program.graph, "data.");
    std::string body = refusals_text(program.graph, fields);
    for (size_t number = 0; number < compiled.nests.size(); ++number) {
        const TiledNest& nest = compiled.nests[number];
        for (const Choice& choice : nest.choices) {
            Names tests;
            for (size_t symbol = 0; symbol < fields.size(); ++symbol) {
                if (choice.bounds[symbol] >= 0)
                    tests.push_back(fmt::format("{} <= {}", fields[symbol], choice.bounds[symbol]));
            }
            const fusion::Plan& plan = choice.plan;
            const Schedule& schedule = nest.schedules[plan.schedule];
            const std::string assignment = fmt::format(
                "data.plans[{}] = {{{}, {}, {}, {}, {{{}}}}};  // {}\n", number, plan.schedule, plan.cores, plan.parts,
                plan.piece, to_text({plan.tile, plan.tile + schedule.nest.sizes.size()}, {}), schedule.name());
            if (nest.choices.size() == 1) {
                body += "    " + assignment;
            } else {
                body += fmt::format("    {}{}{{\n        {}{}", &choice == nest.choices.data() ? "" : "} else ",
                                    tests.empty() ? "" : "if (" + join(tests, " && ") + ") ", assignment,
                                    tests.empty() ? "    }\n" : "");
            }
        }
    }
    body +=
        fmt::format("    fusion::Launch launch{{nullptr, 1, {}}};\n", exchange_offset(compiled, compiled.nests.size()));
    for (size_t index = program.parameter_count(); index < program.tensors.size(); ++index) {
        const Tensor& tensor = program.tensors[index];
        body += fmt::format("    data.offsets[{}] = launch.reserve({});\n", index - program.parameter_count(),
                            (product_of(tensor.shape) * (bits_of(tensor.type) / 8)).text(fields));
    }
    return fmt::format(
        R"(// The plans of {0}, as a model of the {2} ranked them: {{schedule, cores, parts, piece, tile}}.
#pragma once

#include "../op_kernel/{1}_tiling.h"

// Fills in all of `data` but the named sizes.
inline fusion::Launch plan_{1}({0}Tiling& data, uint32_t cores) {{
{3}    for (const fusion::Plan& plan : data.plans) launch.use_cores(plan.cores < cores ? plan.cores : cores);
    return launch;
}}
)",
        name.camel, name.snake, compiled.target.chip->soc_name, body);
}

}  // namespace

Files emit_kernel(const Compiled& compiled, const OperatorName& name, const Names& statements) {
    return {{fmt::format("op_kernel/{}.cpp", name.snake), kernel_text(compiled, name, statements)},
            {fmt::format("op_kernel/{}_tiling.h", name.snake), tiling_text(compiled, name)},
            {fmt::format("op_host/{}_plan.h", name.snake), plan_text(compiled, name)}};
}

}  // namespace ascrig::fuse
