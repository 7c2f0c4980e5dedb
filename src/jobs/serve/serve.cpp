#include "jobs/serve/serve.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "acl/acl.h"
#include "driver/build_error.h"
#include "jobs/serve/call.h"
#include "machine/host_threads.h"
#include "report/profile_forms.h"
#include "runtime/ending.h"
#include "runtime/interruptions.h"
#include "runtime/session.h"

namespace ascrig::jobs {
namespace {

void describe_chip(Call& call) { call.reply.add("chip", call.options.chip); }

struct Verb {
    std::string_view name;
    void (*serve)(Call&);
};
constexpr Verb kVerbs[] = {{"kernel", call_kernel},
                           {"operator", call_operator},
                           {"fusion", call_fusion},
                           {"describe kernel", describe_kernel},
                           {"describe operator", describe_operator},
                           {"describe chip", describe_chip},
                           {"make root", make_root},
                           {"join", join_root}};

int channel = -1;
std::atomic<bool> owes_reply{true};

void send_reply(Message reply, const report::Report& report, bool is_last) {
    reply.add("verdict", report::name_of(report.verdict));
    reply.add("report", report::to_json(report));
    if (!report.findings.empty()) reply.add("has_findings", "");
    if (is_last) reply.add("last", "");
    if (report.profile) {
        reply.add("text", report::profile_text(report));
        reply.add("trace", report::to_trace(report));
        reply.add("html", report::to_html(report));
    }
    runtime::flush_program_output();
    if (owes_reply.exchange(false)) reply.send(channel);
}

// The process is ending: by a crash, a timeout, or code of the user's.
void send_last_report(const report::Report& last) {
    if (!owes_reply) return;
    report::Report report = last;
    if (report.verdict == Verdict::clean) report.verdict = Verdict::failed;
    if (report.verdict == Verdict::failed && report.message.empty()) report.message = "the code called exit";
    Message reply;
    reply.add("stopped", "");
    send_reply(reply, report, true);
}

// Python may die during a call that never ends. An idle worker ends by itself.
void end_with_python() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    machine::mark_as_own_thread();
    pollfd hang_up{channel, POLLRDHUP, 0};
    while (poll(&hang_up, 1, -1) < 0) continue;
    // A group of its own holds only this process and its compilers.
    if (owes_reply && getpgrp() == getpid()) kill(-getpid(), SIGTERM);
    std::this_thread::sleep_for(std::chrono::seconds(2));
    _exit(EXIT_FAILURE);
}

report::Report outcome_of(Call& call) {
    report::Report stop;
    try {
        const auto* const verb = std::ranges::find(kVerbs, call.request.text("do"), &Verb::name);
        if (verb == std::end(kVerbs)) throw Error("the Python package and its worker are of different releases");
        verb->serve(call);
    } catch (const Error& error) {
        stop.verdict = error.verdict();
        stop.message = error.what();
        if (const auto* gap = dynamic_cast<const driver::NotModelled*>(&error)) stop.findings = gap->findings();
        for (report::Finding& finding : stop.findings) finding.stopped = true;
    } catch (const driver::Interrupted&) {
        _exit(EXIT_FAILURE);
    } catch (const std::exception& problem) {
        stop.verdict = Verdict::failed;
        stop.message = fmt::format("the host code threw an exception: {}", problem.what());
    }
    return stop;
}

// False if the machine cannot be trusted with another call.
bool answer(const Message& request, SharedTensors& tensors, const runtime::Options& options) {
    Call call{request, tensors, options};
    tensors.begin_call(request.number("inputs_end"));
    const report::Report stop = outcome_of(call);
    tensors.end_call();
    call.reply.add("end", std::to_string(tensors.end()));

    machine::Machine& machine = runtime::session_machine();
    report::Report report = options.wants_times() ? machine.report() : machine.take_report();
    const bool is_last = call.has_stopped || (options.wants_times() && !report.launches.empty());
    report.verdict = stop.verdict == Verdict::unsupported ? stop.verdict : report::judge(report.findings, stop.verdict);
    report.message = stop.message;
    report.findings.insert(report.findings.end(), stop.findings.begin(), stop.findings.end());
    if (call.has_stopped && report.verdict == Verdict::clean) {
        report.verdict = Verdict::failed;
        report.message = "the launch stopped";
    }
    if (call.has_stopped || stop.verdict != Verdict::clean) call.reply.add("stopped", "");
    send_reply(std::move(call.reply), report, is_last);
    return !is_last;
}

std::optional<Message> next_request() {
    const runtime::UntimedWork idle;
    // Calls mostly come in a loop, and a processor that has gone idle is slow to wake.
    const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    for (pollfd arrival{channel, POLLIN, 0}; poll(&arrival, 1, 0) == 0 && std::chrono::steady_clock::now() < patience;)
        std::this_thread::yield();
    return Message::receive(channel);
}

runtime::Options start_session() {
    runtime::Options options = runtime::from_environment();
    options.clear_report_paths();
    options.shares = options.stop_on_error = false;
    setenv(runtime::kOptionsVariable, runtime::to_environment(options).c_str(), 1);
    runtime::end_crashes_with_verdict();
    options.chip = runtime::session_chip().soc_name;
    aclInit(nullptr);
    return options;
}

int open_descriptor(const std::string& number) {
    const auto descriptor = static_cast<int>(number_in(number));
    if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0) throw Error(fmt::format("{} is only for Python", kServeCommand));
    return descriptor;
}

}  // namespace

BuildOptions Call::build_options() const { return {{}, request.all("flag"), request.all("link_flag")}; }

// A field is the rank, the offset, the name, the type and the shape, with "-" for what an output leaves open.
std::vector<tensor::Spec> Call::specs(const char* key, unsigned rank) const {
    std::vector<tensor::Spec> found;
    for (const std::string& field : request.all(key)) {
        const std::vector<std::string_view> parts = driver::split_at(field, " ");
        if (number_in(parts.at(0)) != rank) continue;
        tensor::Spec& spec = found.emplace_back(tensor::Spec{std::string(parts.at(2)), {}, {}, {}});
        if (parts[1] != "-") spec.path = parts[1];
        if (parts.at(3) != "-") spec.element = tensor::find_element_type(parts[3]);
        if (parts.at(4) != "-") spec.shape = tensor::parse_extents(parts[4].substr(1, parts[4].size() - 2));
    }
    return found;
}

void Call::give_output(const std::string& name, const PlacedTensor& tensor, unsigned rank) {
    reply.add("output", fmt::format("{} {} {} {} {}", rank, tensors.offset_of(tensor.address), name,
                                    tensor::short_name(tensor.type.element), tensor::to_string(tensor.type.shape)));
}

int serve_python(const std::string& socket, const std::string& arena) try {
    channel = open_descriptor(socket);
    SharedTensors tensors(open_descriptor(arena));
    // A build waits for this signal, which any other thread could otherwise swallow.
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child, nullptr);
    runtime::divert_reports(send_last_report);
    std::thread(end_with_python).detach();

    const runtime::Options options = start_session();
    for (owes_reply = false; const std::optional<Message> request = next_request();) {
        runtime::restart_timeout();
        owes_reply = true;
        if (!answer(*request, tensors, options)) break;
    }
    return EXIT_SUCCESS;
} catch (const Error& error) {
    report::Report report;
    report.verdict = error.verdict();
    report.message = error.what();
    if (channel < 0) fmt::print(stderr, "ascrig: error: {}\n", error.what());
    send_last_report(report);
    return static_cast<int>(error.verdict());
}

}  // namespace ascrig::jobs
