// What Iterate, IterateAll and the batches share: from an object to its product, and from that to a tensor.
#pragma once

#include <cstdint>
#include <vector>

#include "api/matmul/link.h"
#include "api/matmul/stores.h"

namespace ascrig::api::matmul {

// Products of one shape whose sum goes to a sheet.
struct Sum {
    std::vector<Product> terms;
    Sheet sheet;
    bool accumulates = false;  // onto what L0C holds
};

// One call of the kernel's that computes or gives a result.
class Computation {
public:
    Computation(Object& object, Call call, const char* api_name);

    // False on a core that the call means nothing to.
    explicit operator bool() const { return is_carried_out_; }
    machine::Core& core() const { return link_.core(); }
    Link& link() const { return link_; }
    bool is_joint() const { return link_.is_joint(*object_.description); }

    // Starts a pass over the blocks. False if there is nothing to multiply.
    bool begin() const;
    // With the tensors of the calling core.
    Product product() const;
    bool has_local_inputs() const;
    // Gives the product the tensors that the cube core sees; `copies` if its inputs from UB are not yet there.
    void hand_over(Product& product, bool copies) const;

    Sheet sheet_of(const Target& target) const;

    // Has the sums computed and stored, a step for each `per_step` of them, and waits as told. With a `per_step`, each
    // step is answered, and it gives the first answer.
    uint64_t compute(std::vector<Sum> sums, Wait wait, int64_t per_step = 0) const;
    // The same for one block, after those that the client has deferred.
    void deliver(const Product& product, const Block& block, const std::vector<Sheet>& sheets) const;
    // In place of `compute`, for a call that has nothing to compute, but which others may count on.
    void skip(Wait wait) const;

    // Copies from GM to UB, in order with what the core has done with that UB before.
    void copy_in(const View& ub, const View& gm, Extent size) const;
    // Holds the program until those copies have arrived.
    void await_copies() const;

private:
    // A sheet as the cube core sees it: one for each half, or the first alone.
    using Halves = std::vector<Sheet>;

    Halves halves_of(const Sheet& sheet) const;
    void fetch(const Product& product, const Block& block, const Sheet& sheet) const;
    void hand_over(View& view, Extent size, bool copies) const;

    Object& object_;
    const char* api_name_;
    Link& link_;
    bool is_carried_out_;
};

}  // namespace ascrig::api::matmul
