// Between the framework's contexts and a Plan: what shape inference and the tiling function are made of.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "../tiling.h"
#include "group.h"
#include "plan.h"
#include "register/op_def_registry.h"
#include "shapes.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"

namespace mc2 {

// Every operator's first inputs.
constexpr size_t kX1 = 0;
constexpr size_t kX2 = 1;
constexpr size_t kBias = 2;

// Runs `steps`, and turns a Refusal into a message and a status.
template <class Steps>
ge::graphStatus guarded(const char* op_type, const Steps& steps) {
    try {
        steps();
        return ge::GRAPH_SUCCESS;
    } catch (const Refusal& refusal) {
        std::fprintf(stderr, "%s: %s\n", op_type, refusal.what());
        return ge::GRAPH_FAILED;
    }
}

inline Shape shape_of(const gert::Shape& shape) {
    Shape sizes;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) sizes.push_back(shape.GetDim(axis));
    return sizes;
}

inline Shape shape_of(const gert::StorageShape* shape) { return shape_of(shape->GetOriginShape()); }

inline void assign(gert::Shape* shape, const Shape& sizes) {
    shape->SetDimNum(sizes.size());
    for (size_t axis = 0; axis < sizes.size(); ++axis) shape->SetDim(axis, sizes[axis]);
}

// `rank_size` stands in for a domain that does not exist yet, as when a graph is compiled. 0 means unknown.
inline int64_t ranks_of(const char* group, int64_t rank_size = 0) {
    const int64_t ranks = ranks_in(group);
    require(ranks > 0 || rank_size > 0, std::string("there is no communication domain \"") + group + "\"");
    require(ranks == 0 || rank_size == 0 || ranks == rank_size,
            "rank_size is " + std::to_string(rank_size) + ", but the domain has " + std::to_string(ranks));
    return ranks > 0 ? ranks : rank_size;
}

// The attributes `tile_count` and `l2_split` win over the project's own choices, unless they are 0 and "auto".
inline Options overridden(Options options, int64_t tile_count, const std::string& l2_split) {
    require(l2_split == "auto" || l2_split == "on" || l2_split == "off",
            "l2_split is \"" + l2_split + "\", and must be auto, on or off");
    if (tile_count != 0) options.tile_count = tile_count;
    if (l2_split != "auto") options.l2_split = l2_split == "on" ? L2Split::on : L2Split::off;
    return options;
}

// One call of an operator, as its tiling function sees it.
class Call {
public:
    Call(gert::TilingContext* context, Collective collective, int64_t ranks, bool x2_is_transposed)
        : context_(context),
          platform_(context->GetPlatformInfo()),
          type_(context->GetInputDesc(kX1)->GetDataType()),
          product_(product_of(collective, shape_of(context->GetInputShape(kX1)), shape_of(context->GetInputShape(kX2)),
                              x2_is_transposed)) {
        check_ranks(collective, ranks);
        const int64_t rows = collective == Collective::reduce_scatter ? share_of(product_.m, ranks) : product_.m;
        problem_ = {collective, ranks, rows, product_.k, product_.n, platform_.GetCoreNumAic()};
        problem_.element_bytes = type_ == ge::DT_FLOAT ? 4 : 2;
        if (platform_.GetSocVersion() == platform_ascendc::SocVersion::ASCEND950) {
            problem_.most_bytes_per_round = 256 * kMi;
        }
        operands_.x2_is_transposed = x2_is_transposed;
        if (const gert::StorageShape* bias = context->GetOptionalInputShape(kBias)) {
            require_shape("bias", shape_of(bias), {product_.n});
            operands_.has_bias = product_.n > 0;
            operands_.widens_bias = operands_.has_bias && type_ == ge::DT_BF16;
        }
    }

    const Product& product() const { return product_; }
    void keep_gather() { operands_.keeps_gather = true; }

    // Chooses the tiles, and sets the tiling key, the blocks and the workspace. MC2_EXPLAIN=1 prints the choice.
    Plan tile(const Options& options, Tiling& tiling) const {
        const Plan plan = make_plan(problem_, operands_, options);
        explain_once(plan);
        tiling = tiling_of(plan);
        context_->SetTilingKey(plan.converts_x2 ? kX2InNz : kX2AsItIs);
        context_->SetBlockDim(plan.cores);
        context_->SetScheduleMode(1);  // the cores wait for each other, so they must all start together
        context_->GetWorkspaceSizes(1)[0] =
            plan.groups.empty() ? 0 : platform_.GetLibApiWorkSpaceSize() + plan.workspace_bytes;
        return plan;
    }

private:
    void check_ranks(Collective collective, int64_t ranks) const {
        const bool is_sharded = collective != Collective::all_reduce;
        const bool has_more = is_sharded && platform_.GetSocVersion() != platform_ascendc::SocVersion::ASCEND910B;
        require(ranks >= (is_sharded ? 2 : 1) && ranks <= (has_more ? 32 : 8) && (ranks & (ranks - 1)) == 0,
                "the number of ranks is " + std::to_string(ranks) + ", and must be " +
                    (has_more     ? "2, 4, 8, 16 or 32"
                     : is_sharded ? "2, 4 or 8"
                                  : "1, 2, 4 or 8"));
    }

    // The ranks of a process all come to the same plan.
    static void explain_once(const Plan& plan) {
        const char* const wanted = std::getenv("MC2_EXPLAIN");
        if (wanted == nullptr || std::string(wanted) != "1") return;
        static std::mutex mutex;
        static std::string last;
        const std::string text = explain(plan);
        const std::lock_guard<std::mutex> lock(mutex);
        if (text != last) std::fputs(text.c_str(), stderr);
        last = text;
    }

    Tiling tiling_of(const Plan& plan) const {
        Tiling tiling{};
        tiling.nz_offset = plan.nz_offset;
        tiling.bias_offset = plan.bias_offset;
        tiling.staging_offset = plan.staging_offset;
        tiling.m = problem_.m;
        tiling.k = problem_.k;
        tiling.n = problem_.n;
        tiling.x2_is_transposed = operands_.x2_is_transposed;
        tiling.has_bias = operands_.has_bias;
        tiling.uses_staging = plan.uses_staging;
        tiling.own = sweep_of(plan.own, plan.converts_x2);
        for (const PlannedGroup& planned : plan.groups) {
            Group& group = tiling.groups[tiling.group_count++];
            group.first_row = planned.first_row;
            group.rows = planned.rows;
            group.tiles = planned.tiles;
            group.sweep = sweep_of(planned.blocks, plan.converts_x2);
        }
        return tiling;
    }

    Sweep sweep_of(const Blocks& blocks, bool x2_is_nz) const {
        Sweep sweep{};
        if (blocks.shards == 0) return sweep;
        sweep.rows = blocks.tile_rows;
        sweep.shards = blocks.shards;
        sweep.piece_down = blocks.piece_down;
        sweep.piece_across = blocks.piece_across;

        // The kernel hands Matmul one base block at a time, so the library has only K and L1 to decide.
        namespace mt = matmul_tiling;
        const mt::DataType type = type_ == ge::DT_FLOAT  ? mt::DataType::DT_FLOAT
                                  : type_ == ge::DT_BF16 ? mt::DataType::DT_BFLOAT16
                                                         : mt::DataType::DT_FLOAT16;
        const int64_t n = x2_is_nz ? round_up(problem_.n, kFractalRows) : problem_.n;
        mt::MatmulApiTiling tiler(platform_);
        tiler.SetAType(mt::TPosition::GM, mt::CubeFormat::ND, type);
        tiler.SetBType(mt::TPosition::GM, x2_is_nz ? mt::CubeFormat::NZ : mt::CubeFormat::ND, type,
                       operands_.x2_is_transposed);
        tiler.SetCType(mt::TPosition::GM, mt::CubeFormat::ND, type);
        tiler.SetBiasType(mt::TPosition::GM, mt::CubeFormat::ND, type_ == ge::DT_BF16 ? mt::DataType::DT_FLOAT : type);
        tiler.EnableBias(operands_.has_bias);
        tiler.SetOrgShape(blocks.tile_rows, n, problem_.k);
        tiler.SetShape(std::min(blocks.rows, blocks.tile_rows), std::min(blocks.columns, n), problem_.k);
        tiler.SetFixSplit(blocks.rows, blocks.columns);
        require(tiler.GetTiling(sweep.cube) != -1, "Matmul has no tiling for " + explain(blocks));
        return sweep;
    }

    gert::TilingContext* context_;
    platform_ascendc::PlatformAscendC platform_;
    ge::DataType type_;
    Product product_;
    Problem problem_;
    Operands operands_;
};

// `data` starts with `init`, an Mc2InitTiling, and has `collective`, an Mc2CcTiling.
template <class Data>
void write_communication(AscendC::Mc2CcTilingConfig& config, Data& data) {
    require(config.GetTiling(data.init) == 0 && config.GetTiling(data.collective) == 0,
            "HCCL refuses the collective's configuration");
}

}  // namespace mc2
