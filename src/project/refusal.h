// How a call of an operator is refused.
#pragma once

#include <cstdint>

#include "opdev/op_errno.h"
#include "support/error.h"

namespace ascrig::project {

// To the command line it is an Error; to aclnn, a status.
class Refusal : public Error {
public:
    Refusal(int32_t status, const std::string& message)
        : Error(message, status == ACLNN_ERR_INNER_TILING_ERROR || status == ACLNN_ERR_INNER_INFERSHAPE_ERROR
                             ? Verdict::failed
                             : Verdict::invalid),
          status_(status) {}

    int32_t status() const { return status_; }

private:
    int32_t status_;
};

}  // namespace ascrig::project
