#include "fuse/nest.h"

#include <fmt/core.h>

#include "tensor/tensor_type.h"

namespace ascrig::fuse {

Axes Step::strided_axes() const {
    Axes axes = 0;
    for (size_t axis = 0; axis < strides.size(); ++axis) axes |= strides[axis] != 0 ? 1U << axis : 0;
    return axes;
}

Nest Nest::with_axes(const std::vector<int>& order) const {
    const auto pick = [&](const Shape& all) {
        Shape picked;
        for (const int axis : order) picked.push_back(axis < 0 ? 1 : all[axis]);
        return picked;
    };
    Nest nest{pick(sizes), 0, steps, stores, level};
    for (size_t place = 0; place < order.size(); ++place) {
        if (order[place] >= 0) nest.reduced |= (reduced >> order[place] & 1) << place;
    }
    for (std::vector<Step>* list : {&nest.steps, &nest.stores}) {
        for (Step& step : *list) {
            if (step.tensor >= 0) step.strides = pick(step.strides);
        }
    }
    return nest;
}

std::string Program::text_of(const Nest& nest) const {
    const auto access = [&](const Step& step) {
        return fmt::format("{} at {} by [{}]", tensors[step.tensor].name, step.offset.text(graph.symbols),
                           to_text(step.strides, graph.symbols));
    };
    Names axes;
    for (size_t axis = 0; axis < nest.sizes.size(); ++axis)
        axes.push_back(nest.sizes[axis].text(graph.symbols) + ((nest.reduced >> axis & 1) != 0 ? " reduced" : ""));
    std::string text = fmt::format("[{}]\n", join(axes));
    for (size_t index = 0; index < nest.steps.size(); ++index) {
        const Step& step = nest.steps[index];
        const std::string what = step.kind == Kind::input ? "load" : describe(step, graph.symbols);
        text += fmt::format("  t{}: {} = {}{}\n", index, tensor::short_name(step.type), what,
                            step.tensor < 0 ? "" : (step.kind == Kind::input ? " " : " of ") + access(step));
    }
    for (const Step& store : nest.stores) text += fmt::format("  store t{} to {}\n", store.operands[0], access(store));
    return text;
}

}  // namespace ascrig::fuse
