// The graph engine's record of a communication group, as far as the tilings of MC2 operators read it.
#pragma once

#include <cstring>

#include "acl/acl_base.h"
#include "graph/ge_error_codes.h"
#include "hccl/hcom.h"

namespace ge {

class HcomTopoInfo {
public:
    // Within a server, and between servers.
    enum class TopoLevel { L0, L1, MAX };

    struct TopoLevelDesc {
        uint32_t comm_sets;  // 1 for a full mesh, 2 for a switch
        uint32_t rank_size;
    };

    struct TopoInfo {
        int64_t rank_size;
        TopoLevelDesc topo_level_descs[static_cast<int>(TopoLevel::MAX)];
    };

    static HcomTopoInfo& Instance() {
        static HcomTopoInfo instance;
        return instance;
    }

    graphStatus GetGroupRankSize(const char* group, int64_t& rank_size) const {
        uint32_t ranks = 0;
        if (HcomGetRankSize(group, &ranks) != HCCL_SUCCESS) return GRAPH_FAILED;
        rank_size = ranks;
        return GRAPH_SUCCESS;
    }

    // All ranks are in one server. Only the 910_93 has a switch there.
    bool TryGetGroupTopoInfo(const char* group, TopoInfo& info) const {
        int64_t ranks = 0;
        if (GetGroupRankSize(group, ranks) != GRAPH_SUCCESS) return false;
        const uint32_t links = std::strstr(aclrtGetSocName(), "910_93") != nullptr ? 2 : 1;
        info = {ranks, {{links, static_cast<uint32_t>(ranks)}, {0, 1}}};
        return true;
    }
};

}  // namespace ge
