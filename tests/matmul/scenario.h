// A whole Matmul kernel, from the host's tiling to the comparison, with its types chosen at run time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ascrig/api/matmul.h"
#include "support/rig.h"

namespace ascrig::test {

namespace mm = api::matmul;

struct Side {
    ElementType type = ElementType::float16;
    bool is_transposed = false;
    mm::Format format = mm::Format::nd;
    Memory memory = Memory::gm;
};

enum class Quantisers : uint8_t { none, one, each_column };

struct Scenario {
    const char* name = "";
    bool on_950 = false;
    mm::Shape shape{80, 112, 200};
    mm::Shape base{32, 64, 64};  // -1: the host's choice
    Side a{};
    Side b{};
    Side c{ElementType::float32};
    std::optional<Side> bias{};
    std::optional<Side> scales{};  // for both factors; "transposed" puts k outermost
    bool is_sparse = false;
    Quantisers quantisers = Quantisers::none;
    bool is_mdl = false;
    bool has_clients = false;
    bool goes_by_blocks = false;
    int cores = 1;  // more only for matrices in ND and in GM
    void (*amend)(mm::Description&) = nullptr;
};

// Empty if the result is right and the checker finds nothing.
std::string faults_of(const Scenario& scenario);

}  // namespace ascrig::test
