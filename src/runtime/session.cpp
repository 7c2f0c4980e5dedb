#include "runtime/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "ascrig/api/core_access.h"
#include "check/checker.h"
#include "report/suppressions.h"
#include "runtime/chip_file.h"
#include "runtime/debugger.h"
#include "runtime/ending.h"
#include "runtime/interruptions.h"
#include "runtime/options.h"
#include "runtime/out_of_memory.h"
#include "support/shortage.h"
#include "timing/timer.h"

namespace ascrig::runtime {
namespace {

[[noreturn]] void end_now(Verdict verdict, const std::string& message, std::chrono::milliseconds pause = {}) {
    claim_ending();
    guard_ending(verdict, message.c_str());
    flush_program_output();
    const Verdict final_verdict = conclude(verdict, message);
    std::this_thread::sleep_for(pause);
    _exit(static_cast<int>(final_verdict));
}

void on_host_stop(report::Rule rule, std::string message) {  // NOLINT(performance-unnecessary-value-param)
    end_session(Error(message, rule == report::Rule::not_modelled ? Verdict::unsupported : Verdict::invalid));
}

void on_program_exit(int status, void* /*unused*/) {
    if (machine::Machine* machine = judged_machine(); machine != nullptr && !api::on_core()) machine->synchronize_all();
    claim_ending();
    flush_program_output();
    const Verdict own = (status & 0xff) == 0 ? Verdict::clean : Verdict::failed;
    const Verdict verdict = conclude(own);
    // glibc goes on with the remaining exit handlers, and ends with the latest status.
    if (verdict != own) std::exit(static_cast<int>(verdict));
}

class Session {
public:
    Session() {
        try {
            options_ = from_environment();
            prepare_reports(options_);
            suppressions_ = report::SuppressionIndex(report::read_suppressions(options_.suppression_paths));
            chip_file_ = read_chip_file(options_.chip_path);
            machine::set_host_stop_handler(on_host_stop);
            on_exit(on_program_exit, nullptr);
            prepare_for_memory_caps();
            catch_crashes();
            start_watchdog(start_, options_.timeout_seconds);
        } catch (const Error& error) {
            end_now(error.verdict(), error.what());
        } catch (const std::bad_alloc& problem) {
            end_now(Verdict::invalid, message_of(problem));
        }
    }

    void declare(uint32_t architecture) {
        const std::lock_guard lock(mutex_);
        if (architecture == 0 || architecture == declared_) return;
        const chip::Chip* compiled = chip::default_chip(architecture);
        if (compiled == nullptr) {
            end_now(Verdict::unsupported, fmt::format("the architecture dav-{} is not modelled", architecture));
        }
        if (declared_ != 0) {
            end_now(Verdict::invalid, fmt::format("the program has parts compiled for dav-{} and for dav-{}: "
                                                  "give them all the same --npu-arch",
                                                  declared_, architecture));
        }
        const chip::Chip* chosen = options_.chip.empty() ? chip_ : chip::find_chip(options_.chip);
        if (chosen != nullptr && chosen->architecture.number != architecture) {
            end_now(Verdict::invalid,
                    fmt::format("the program was compiled for dav-{}, but {} is a dav-{}: use --chip {}, or compile "
                                "with --npu-arch=dav-{}",
                                architecture, chosen->soc_name, chosen->architecture.number,
                                compiled->architecture.family, chosen->architecture.number));
        }
        declared_ = architecture;
    }

    const Options& options() const { return options_; }

    const chip::Chip& chip() {
        const std::lock_guard lock(mutex_);
        if (chip_ == nullptr) chip_ = chip::find_chip(options_.chip);
        if (chip_ == nullptr) chip_ = chip::default_chip(declared_);
        if (chip_ == nullptr) chip_ = &chip::ascend_910b();
        return *chip_;
    }

    machine::Machine& machine() {
        std::call_once(machine_made_, [this] { start_machine(); });
        machine::Machine* machine = judged_machine();
        if (machine == nullptr) {
            end_now(Verdict::invalid,
                    "a forked process cannot use its parent's devices: fork before the first ACL call");
        }
        return *machine;
    }

private:
    void start_machine() try {
        set_judged_machine(new machine::Machine(chip(), settings()));
        start_watchdog(start_, options_.timeout_seconds);  // a forked process has lost its parent's
    } catch (const Error& error) {
        end_now(error.verdict(), error.what());
    }

    // Each launch that repeats a finding asks again.
    bool is_listed(const report::Finding& finding) const {
        if (suppressions_.empty()) return false;
        std::string key = fmt::format("{} {}", static_cast<int>(finding.rule), finding.kernel);
        for (const report::Location& location : finding.locations) {
            for (const report::SourceLine& line : location.stack)
                key += fmt::format("\n{}:{} {}", line.file, line.line, line.function);
        }
        const std::lock_guard lock(listed_mutex_);
        const auto [known, is_new] = listed_.try_emplace(std::move(key));
        if (is_new) known->second = suppressions_.matches(finding);
        return known->second;
    }

    void on_finding(const report::Finding& finding) const {
        announce(finding);
        if (finding.stopped && is_listed(finding)) {
            print_note("a suppression matches this finding, but what stops a core or a call cannot be suppressed");
        }
        // Not where the error was found, but once its launch is over: the findings then do not depend on the threads.
        if (ends_at_error_ && finding.severity == report::Severity::error && !is_ending()) {
            end_now(Verdict::findings, "");
        }
    }

    timing::Settings timing_settings() try {
        chip_file_.require_chip(chip());
        return {.rates = chip_file_.rates(chip()),
                .nddma = chip_file_.nddma_rates(),
                .wants_timeline = options_.wants_timeline(),
                .wants_shares = options_.shares};
    } catch (const Error& error) {
        end_now(error.verdict(), error.what());
    }

    machine::Settings settings() {
        machine::Settings settings;
        settings.threads = options_.threads;
        settings.check = options_.check;
        settings.auto_sync = options_.auto_sync;
        settings.announce = [this](const report::Finding& finding) { on_finding(finding); };
        settings.suppress = [this](const report::Finding& finding) { return is_listed(finding); };
        if (options_.stop_on_error) {
            settings.on_error = [this](const report::Finding& finding) {
                if (!ends_at_error_ && !stop_in_debugger(finding)) ends_at_error_ = true;
            };
        }
        if (options_.check) settings.observers.push_back(check::make_checker());
        if (options_.wants_times()) settings.observers.push_back(timing::make_timer(chip(), timing_settings()));
        return settings;
    }

    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    Options options_;
    report::SuppressionIndex suppressions_;
    mutable std::mutex listed_mutex_;
    mutable std::map<std::string, bool> listed_;
    ChipFile chip_file_;
    std::atomic<bool> ends_at_error_{false};
    std::once_flag machine_made_;

    std::mutex mutex_;
    uint32_t declared_ = 0;
    const chip::Chip* chip_ = nullptr;
};

// Never destroyed: the destructors of a program's static objects may still call ACL.
Session& session() {
    static auto* const kSession = new Session;
    return *kSession;
}

}  // namespace

const chip::Chip& session_chip() { return session().chip(); }

const Options& session_options() { return session().options(); }

machine::Machine& session_machine() { return session().machine(); }

void end_session(const Error& error) { end_session(error, {}); }

void end_session(const Error& error, std::chrono::milliseconds pause_before_exit) {
    session();
    end_now(error.verdict(), error.what(), pause_before_exit);
}

}  // namespace ascrig::runtime

void ascrig::declare_architecture(uint32_t architecture) { runtime::session().declare(architecture); }
