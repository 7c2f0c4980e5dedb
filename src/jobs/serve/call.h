// One request of Python's while it is served.
#pragma once

#include "jobs/job.h"
#include "jobs/serve/message.h"
#include "jobs/serve/shared_tensors.h"

namespace ascrig::jobs {

struct Call {
    const Message& request;
    SharedTensors& tensors;
    const runtime::Options& options;  // the session's, with its chip named
    Message reply{};
    bool has_stopped = false;  // a launch did, so the outputs mean nothing

    BuildOptions build_options() const;
    // The fields "in" or "out" of one rank.
    std::vector<tensor::Spec> specs(const char* key, unsigned rank = 0) const;
    // The caller wants only the outputs' types.
    bool only_plans() const { return request.has("only_plan"); }

    void give_output(const std::string& name, const PlacedTensor& tensor, unsigned rank = 0);
};

// Each serves the requests of one name, and throws Error. What they build is kept for later calls.
void describe_kernel(Call& call);
void call_kernel(Call& call);
void describe_operator(Call& call);
void call_operator(Call& call);
void call_fusion(Call& call);
void make_root(Call& call);
void join_root(Call& call);

}  // namespace ascrig::jobs
