// One Python process, which calls references and generators for the whole of a sweep. serve.py is its other half.
#pragma once

#include <sys/types.h>

#include <chrono>

#include "driver/process.h"
#include "jobs/project/arguments.h"
#include "jobs/sweep/values.h"
#include "support/error.h"

namespace ascrig::jobs::sweep {

struct PythonFunction {
    std::string path;
    std::string name;

    // From "ref.py:name"; none if the text has another form. Throws Error if the file cannot be read.
    static std::optional<PythonFunction> parse(const std::string& text);
};

// A reference or a generator has no answer for this case. Another may have one.
class NoAnswer : public Error {
public:
    using Error::Error;
};

class Python {
public:
    // It starts at the first call. A call may take `seconds`, or any time if that is 0.
    Python(std::string program, const driver::ScratchFolder& scratch, double seconds);
    ~Python();
    Python(const Python&) = delete;
    Python& operator=(const Python&) = delete;

    PythonFunction fused_reference(const std::string& name) const;

    // The function takes the arguments that it names; texts are read as Python's literals. Results have names only if
    // it returns a dictionary, and None is no result. Throws NoAnswer if it raises; also Error and Interrupted.
    Tensors call(const PythonFunction& function, const std::vector<NamedText>& texts, const Tensors& tensors);

private:
    void start();
    void transfer(char* bytes, size_t count, bool sends);
    void send_number(uint64_t number);
    void send(std::string_view field);
    uint64_t receive_number();
    std::string receive();

    std::string program_;
    const driver::ScratchFolder& scratch_;
    double seconds_;
    pid_t process_ = 0;
    int socket_ = -1;
    std::string called_;
    std::chrono::steady_clock::time_point called_at_;
};

}  // namespace ascrig::jobs::sweep
