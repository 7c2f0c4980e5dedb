// The scripts of cli/shells ask `ascrig completion --next -- WORD...` what the last word may become. The answer's first
// line is "files", "folders" or "words". After "words" come the choices, each with a tab and its description. They
// stand for what follows the word's last "=".
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <memory>

#include "chip/chip.h"
#include "commands.h"
#include "jobs/operator.h"
#include "jobs/scaffold/new.h"

namespace ascrig::cli {
namespace {

constexpr std::pair<std::string_view, std::string_view> kScripts[] = {
#include "scripts.inc"
};
constexpr const char* kFiles = "files\n";
constexpr const char* kFolders = "folders\n";

class Choices {
public:
    explicit Choices(std::string start) : start_(std::move(start)) {}

    void offer(std::string_view word, std::string_view description = {}) {
        if (!word.starts_with(start_)) return;
        const std::string line = fmt::format("{}{}{}\n", word, description.empty() ? "" : "\t",
                                             description.substr(0, description.find('\n')));
        if (!driver::contains(answer_, "\n" + line)) answer_ += line;
    }

    void offer_each(std::string_view list) {
        for (const std::string_view word : driver::split_at(list, ", |")) offer(word);
    }

    const std::string& answer() const { return answer_; }

private:
    std::string start_;
    std::string answer_ = "words\n";
};

// What an option takes is told by the name that --help gives its value.
std::string values_for(const CLI::App& command, const CLI::Option& option, const std::string& start) {
    const std::string name = option.get_name();
    const std::string type = option.get_type_name();
    const auto takes = [&](std::initializer_list<std::string_view> kinds) {
        return std::ranges::any_of(kinds, [&](std::string_view kind) {
            return driver::contains(option.get_positional() ? name : type, kind);
        });
    };
    Choices choices(start);
    if (name == "--chip" || name == "--npu-arch") {
        for (const chip::Chip& chip : chip::all_chips()) {
            if (name == "--npu-arch") {
                choices.offer(fmt::format("dav-{}", chip.architecture.number));
            } else {
                choices.offer(chip.fabric.family);
                if (!start.empty()) choices.offer(chip.soc_name);
            }
        }
    } else if (name == "NAME" && command.get_name() != "new") {
        choices.offer_each(jobs::operator_names());
    } else if (name == "--from") {
        choices.offer_each(jobs::template_names());
    } else if (driver::contains(type, "|")) {
        choices.offer_each(type);
    } else if (takes({"DIR", "FOLDER"})) {
        return kFolders;
    } else if (option.get_positional() || takes({"FILE", "HEADER", "TENSOR", "DATA"})) {
        return kFiles;
    }
    return choices.answer();
}

const CLI::Option* option_with_value(const CLI::App& command, const std::string& word) {
    const CLI::Option* option = word.starts_with('-') ? command.get_option_no_throw(word) : nullptr;
    return option != nullptr && option->get_items_expected_max() > 0 ? option : nullptr;
}

std::string options_of(const CLI::App& command, const std::string& start) {
    Choices choices(start);
    for (const CLI::Option* option : command.get_options()) {
        if (option->get_group().empty()) continue;  // hidden
        for (const std::string& name : option->get_lnames()) choices.offer("--" + name, option->get_description());
        for (const std::string& name : option->get_snames()) choices.offer("-" + name, option->get_description());
    }
    return choices.answer();
}

std::string what_follows(const CLI::App& app, Words words) {
    if (words.empty()) words.emplace_back();
    const std::string last = words.back();
    words.pop_back();
    const CLI::App* command = &app;
    const CLI::Option* waiting = nullptr;
    size_t operands = 0;
    for (const std::string& word : words) {
        if (std::exchange(waiting, nullptr) != nullptr) continue;
        if (word == "--") return kFiles;
        const auto chosen = command->get_subcommands([&](const CLI::App* one) { return one->get_name() == word; });
        if (!chosen.empty()) command = chosen[0];
        if (chosen.empty() && !word.starts_with('-')) ++operands;
        waiting = option_with_value(*command, word);
    }
    if (const size_t equals = last.find('='); waiting == nullptr && equals != last.npos) {
        waiting = option_with_value(*command, last.substr(0, equals));
    }
    if (waiting != nullptr) return values_for(*command, *waiting, last.substr(last.rfind('=') + 1));
    if (last.starts_with('-')) return options_of(*command, last);

    Choices commands(last);
    const auto shown = command->get_subcommands([](const CLI::App* one) { return !one->get_group().empty(); });
    for (const CLI::App* one : shown) commands.offer(one->get_name(), one->get_description());
    if (!shown.empty()) return commands.answer();
    for (const CLI::Option* option : command->get_options()) {
        if (!option->get_positional()) continue;
        if (option->get_items_expected_max() > 1 || operands-- == 0) return values_for(*command, *option, last);
    }
    return command->get_name() == "cc" ? kFiles : options_of(*command, last);
}

std::string script_for(const std::string& shell) {
    for (const auto& [name, script] : kScripts) {
        if (name == shell) return std::string(script);
    }
    throw Error("name the shell: `ascrig completion bash`, zsh or fish");
}

}  // namespace

void add_completion(CLI::App& app, Invocation& invocation) {
    CLI::App& command =
        *app.add_subcommand("completion", "Print a shell's completion script: eval \"$(ascrig completion bash)\"");
    const auto shell = std::make_shared<std::string>();
    command.add_option("SHELL", *shell, "The shell")->type_name("bash|zsh|fish");
    const CLI::Option* const next = command.add_flag("--next")->group("");
    command.callback([&app, &invocation, shell, next] {
        invocation.options.clear_report_paths();
        const std::string text = *next ? what_follows(app, invocation.program_arguments) : script_for(*shell);
        invocation.job = [text] {
            fmt::print("{}", text);
            return report::Report{};
        };
    });
}

}  // namespace ascrig::cli
