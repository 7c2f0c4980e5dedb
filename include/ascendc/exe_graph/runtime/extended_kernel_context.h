// One call of an operator, and what every context tells of it.
//
// An index counts the tensors that are present, unless its name is `ir_index`, which counts the inputs or outputs of
// the definition. The two differ after an absent input or a list.
#pragma once

#include <string>
#include <vector>

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace gert {

// The tensors that one input or output of the definition stands for.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}

    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

}  // namespace gert

namespace ascrig::project {

// A call's inputs, or its outputs. Whatever is out of range is null.
struct Tensors {
    std::vector<gert::Tensor> present;
    std::vector<gert::AnchorInstanceInfo> anchors;

    void add(const std::vector<gert::Tensor>& of_one_parameter) {
        anchors.emplace_back(present.size(), of_one_parameter.size());
        present.insert(present.end(), of_one_parameter.begin(), of_one_parameter.end());
    }

    const gert::AnchorInstanceInfo* anchor(size_t ir_index) const {
        return ir_index < anchors.size() ? &anchors[ir_index] : nullptr;
    }
    const gert::Tensor* at(size_t index) const { return index < present.size() ? &present[index] : nullptr; }
    const gert::Tensor* at(size_t ir_index, size_t member) const {
        const gert::AnchorInstanceInfo* found = anchor(ir_index);
        return found != nullptr && member < found->GetInstanceNum() ? at(found->GetInstanceStart() + member) : nullptr;
    }
};

}  // namespace ascrig::project

namespace gert {

class ComputeNodeInfo {
public:
    const char* GetNodeType() const { return type.c_str(); }
    const char* GetNodeName() const { return type.c_str(); }
    size_t GetInputsNum() const { return inputs.present.size(); }
    size_t GetOutputsNum() const { return outputs.present.size(); }
    size_t GetIrInputsNum() const { return inputs.anchors.size(); }
    size_t GetIrOutputsNum() const { return outputs.anchors.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const { return inputs.anchor(ir_index); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const { return outputs.anchor(ir_index); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.at(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.at(index); }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }

    std::string type;
    ascrig::project::Tensors inputs;
    ascrig::project::Tensors outputs;
    RuntimeAttrs attributes;
};

// The four ways to ask for an input's `Part`. `get` takes it from a tensor, which may be null.
#define ASCRIG_INPUT_GETTERS(Result, Part, get)                                                        \
    Result GetInput##Part(size_t index) const { return get(node_.inputs.at(index)); }                  \
    Result GetRequiredInput##Part(size_t ir_index) const { return get(node_.inputs.at(ir_index, 0)); } \
    Result GetOptionalInput##Part(size_t ir_index) const { return get(node_.inputs.at(ir_index, 0)); } \
    Result GetDynamicInput##Part(size_t ir_index, size_t member) const {                               \
        return get(node_.inputs.at(ir_index, member));                                                 \
    }

class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(node) {}

    const char* GetNodeType() const { return node_.GetNodeType(); }
    const char* GetNodeName() const { return node_.GetNodeName(); }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return &node_; }
    size_t GetComputeNodeInputNum() const { return node_.GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return node_.GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const { return node_.inputs.anchor(ir_index); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const { return node_.outputs.anchor(ir_index); }
    const RuntimeAttrs* GetAttrs() const { return node_.GetAttrs(); }

    ASCRIG_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, itself)
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_.outputs.at(index); }

protected:
    static const Tensor* itself(const Tensor* tensor) { return tensor; }
    Tensor* output(size_t index) const { return const_cast<Tensor*>(node_.outputs.at(index)); }

    ComputeNodeInfo& node_;
};

}  // namespace gert
