// What the command line gives a kernel, and which parameter gets what.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/kernels.h"
#include "driver/text.h"
#include "tensor/spec.h"

namespace ascrig::jobs {

// "n=8" or "shape.dims=[2,4]". An empty `parameter` stands for the tiling data.
struct Assignment {
    std::string parameter;
    std::string field;  // empty for the whole parameter
    std::string value;

    std::string target() const;  // as the user wrote it
};

struct TilingSource {
    bool given = false;
    std::string type;                    // empty: what the source says
    std::string file;                    // empty: the assignments fill it
    std::optional<std::string> bytes{};  // stand in for the file's
};

struct Bindings {
    std::vector<tensor::Spec> inputs;
    std::vector<tensor::Spec> outputs;
    std::vector<Assignment> assignments;
    TilingSource tiling;
    std::optional<uint64_t> workspace_bytes;

    // The values of --arg and --tiling. They throw Error.
    void add_argument(const std::string& text);
    void set_tiling(const std::string& text);

    // Everything but the values: what decides the code that calls the kernel.
    driver::Words shape() const;
};

enum class Role : uint8_t { tensor, value, tiling, workspace, unused };

// One for each parameter. Throws Error if one is left unbound or is bound twice, or a binding names none.
std::vector<Role> assign_roles(const std::string& kernel, const driver::Words& parameters, const Bindings& bindings);

bool names_tiling(std::string_view parameter);
bool names_workspace(std::string_view parameter);

// "ops::add<T,N>"
std::string spell_with_parameters(const driver::Tokens& tokens, const driver::Kernel& kernel);

}  // namespace ascrig::jobs
