#include "jobs/sweep/python.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "jobs/sweep/formula.h"
#include "jobs/sweep/interruption.h"
#include "support/files.h"

namespace ascrig::jobs::sweep {
namespace {

constexpr int kPollMilliseconds = 100;

constexpr std::string_view kServer =
#include "serve.py.inc"
    ;
constexpr std::string_view kFusedReferences =
#include "fused.py.inc"
    ;

}  // namespace

std::optional<PythonFunction> PythonFunction::parse(const std::string& text) {
    const size_t colon = text.rfind(".py:");
    if (colon == text.npos || !is_name(text.substr(colon + 4))) return std::nullopt;
    PythonFunction function{text.substr(0, colon + 3), text.substr(colon + 4)};
    read_file(function.path, kSourceFile);
    return function;
}

Python::Python(std::string program, const driver::ScratchFolder& scratch, double seconds)
    : program_(std::move(program)), scratch_(scratch), seconds_(seconds) {}

Python::~Python() {
    if (socket_ >= 0) close(socket_);
    if (process_ <= 0) return;
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
}

PythonFunction Python::fused_reference(const std::string& name) const {
    const std::string path = scratch_.file("fused.py");
    write_file(path, kFusedReferences);
    return {path, name};
}

void Python::start() {
    if (!driver::find_program(program_))
        throw Error(fmt::format("cannot find {}: name a Python that has NumPy with --python", program_));
    const std::string script = scratch_.file("ascrig_sweep.py");
    write_file(script, kServer);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        throw Error(fmt::format("cannot make a socket for Python: {}", std::strerror(errno)));
    socket_ = ends[0];
    process_ = fork();
    if (process_ == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGINT, SIG_IGN);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        const std::string channel = std::to_string(dup(ends[1]));
        execlp(program_.c_str(), program_.c_str(), "-B", script.c_str(), channel.c_str(), nullptr);
        _exit(1);
    }
    close(ends[1]);
}

void Python::transfer(char* bytes, size_t count, bool sends) {
    while (count > 0) {
        Interruptions::check();
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - called_at_;
        if (seconds_ > 0 && elapsed.count() > seconds_)
            throw Error(fmt::format("{} was still running after {} s", called_, seconds_), Verdict::timeout);
        pollfd wanted{socket_, static_cast<int16_t>(sends ? POLLOUT : POLLIN), 0};
        if (poll(&wanted, 1, kPollMilliseconds) <= 0) continue;
        const ssize_t done = sends ? ::send(socket_, bytes, count, MSG_DONTWAIT | MSG_NOSIGNAL)
                                   : recv(socket_, bytes, count, MSG_DONTWAIT);
        if (done < 0 && (errno == EAGAIN || errno == EINTR)) continue;
        if (done <= 0) throw Error(fmt::format("{} ended before {} had returned", program_, called_));
        bytes += done;
        count -= done;
    }
}

void Python::send_number(uint64_t number) { transfer(reinterpret_cast<char*>(&number), sizeof number, true); }

void Python::send(std::string_view field) {
    send_number(field.size());
    transfer(const_cast<char*>(field.data()), field.size(), true);
}

uint64_t Python::receive_number() {
    uint64_t number = 0;
    transfer(reinterpret_cast<char*>(&number), sizeof number, false);
    return number;
}

std::string Python::receive() {
    std::string field(receive_number(), '\0');
    transfer(field.data(), field.size(), false);
    return field;
}

Tensors Python::call(const PythonFunction& function, const std::vector<NamedText>& texts, const Tensors& tensors) {
    if (process_ == 0) start();
    called_ = function.path + ":" + function.name;
    called_at_ = std::chrono::steady_clock::now();
    send_number(2 + 3 * (texts.size() + tensors.size()));
    send(function.path);
    send(function.name);
    const auto send_argument = [&](std::string_view name, std::string_view kind, std::string_view bytes) {
        for (const std::string_view field : {name, kind, bytes}) send(field);
    };
    for (const NamedText& text : texts) send_argument(text.name, "text", text.text);
    for (const Tensor& tensor : tensors) send_argument(tensor.name, tensor::to_string(tensor.type), tensor.bytes);

    Tensors results(receive_number() / 3);
    if (receive() != "ok") throw NoAnswer(called_ + " " + receive());
    for (Tensor& result : results) {
        result.name = receive();
        result.type = tensor::parse_spec("result=" + receive()).declared_type();
        result.bytes = receive();
    }
    return results;
}

}  // namespace ascrig::jobs::sweep
