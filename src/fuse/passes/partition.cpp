#include <algorithm>
#include <utility>

#include "fuse/passes/fold_views.h"
#include "fuse/passes/passes.h"
#include "support/error.h"

namespace ascrig::fuse {
namespace {

constexpr size_t kMostPieces = 16;
constexpr size_t kMostStores = 8;
constexpr size_t kMostGroupsTried = 16;

struct Work {
    Group group;
    Nest nest;
};

size_t load_count(const Nest& nest) {
    return std::ranges::count_if(nest.steps, [](const Step& step) { return step.tensor >= 0; });
}

class Partitioner {
public:
    Partitioner(const Graph& graph, bool fuses)
        : program_{graph, graph.inputs, {}, fuses}, homes_(graph.nodes.size(), -1) {
        program_.tensors.insert(program_.tensors.end(), graph.outputs.begin(), graph.outputs.end());
        for (int node = 0; node < std::ssize(graph.nodes); ++node) {
            const Node& one = graph.nodes[node];
            homes_[node] = one.tensor;
            if (!fuses && graph.ends_operator[node] && one.kind != Kind::input && !one.is_view()) cut(node);
        }
    }

    Program run() {
        std::vector<Work> works;
        // A cut changes what the nests before it see, so they are made again until none is added.
        for (int known = -1; std::exchange(known, cuts_) != cuts_;) {
            works.clear();
            for (int node = static_cast<int>(homes_.size()); node-- > 0;) {
                for (int tensor = 0; tensor < std::ssize(program_.tensors); ++tensor) {
                    if (program_.tensors[tensor].node == node && tensor != homes_[node]) add_works(tensor, works);
                }
                if (homes_[node] >= std::ssize(program_.graph.inputs)) add_works(homes_[node], works);
            }
        }
        set_levels(works);
        std::vector<Work> joined;
        for (const Work& work : works) {
            const auto recent = joined.end() - static_cast<std::ptrdiff_t>(std::min(joined.size(), kMostGroupsTried));
            if (std::none_of(recent, joined.end(), [&](Work& into) { return join(into, work); }))
                joined.push_back(work);
        }
        std::ranges::stable_sort(joined, {}, [](const Work& work) { return work.nest.level; });
        for (const Work& work : joined) program_.nests.push_back(merge_axes(work.nest));
        return program_;
    }

private:
    // A half keeps a float32's digits, so that no result depends on where the graph was cut.
    void cut(int node) {
        ++cuts_;
        const Node& value = program_.graph.nodes[node];
        const ElementType type = is_half(value.type) && program_.is_one_launch ? ElementType::float32 : value.type;
        std::vector<Tensor>& tensors = program_.tensors;
        const auto output = std::ranges::find(tensors, node, &Tensor::node);
        if (output != tensors.end() && output->type == type) {
            homes_[node] = static_cast<int>(output - tensors.begin());
            return;
        }
        std::string name = "t" + std::to_string(node);
        while (std::ranges::count(tensors, name, &Tensor::name) != 0) name += "x";
        homes_[node] = static_cast<int>(tensors.size());
        tensors.push_back({name, type, value.shape, node});
    }

    void add_works(int tensor, std::vector<Work>& works) {
        const int node = program_.tensors[tensor].node;
        const Size count = product_of(program_.tensors[tensor].shape);
        if (count == 0) return;
        const Group whole{{count}, 0, {{node, tensor, {0, {1}}}}};
        const size_t earlier = works.size();
        for (std::vector<Group> pending{whole}; !pending.empty();) {
            Group group = std::move(pending.back());
            pending.pop_back();
            // Its own node is computed, unless it has another home.
            const int home = std::exchange(homes_[node], homes_[node] < 0 ? tensor : homes_[node]);
            Folded folded = fold_views(program_, homes_, group);
            homes_[node] = home;
            if (folded.nest) {
                works.push_back({group, std::move(*folded.nest)});
            } else if (folded.axis >= 0 && (folded.obstacle == node || works.size() - earlier < kMostPieces)) {
                Group& rest = pending.emplace_back(group);
                Index& index = rest.pieces[0].index;
                rest.sizes[folded.axis] = rest.sizes[folded.axis] - folded.position;
                index.offset = index.offset + index.steps[folded.axis] * folded.position;
                group.sizes[folded.axis] = folded.position;
                pending.push_back(group);
            } else {
                if (folded.obstacle == node || folded.obstacle < 0)
                    throw Error("no loops were found for " + program_.tensors[tensor].name, Verdict::unsupported);
                cut(folded.obstacle);
                works.resize(earlier);
                pending = {whole};
            }
        }
    }

    // Works are in the reverse order of their nodes. Unfused, each tensor has a level, and so a launch, of its own.
    void set_levels(std::vector<Work>& works) const {
        std::vector<int> written(program_.tensors.size(), -1);
        for (size_t index = works.size(); index-- > 0;) {
            Nest& nest = works[index].nest;
            const int tensor = nest.stores[0].tensor;
            for (const Step& step : nest.steps) {
                if (step.tensor >= 0) nest.level = std::max(nest.level, written[step.tensor] + 1);
            }
            if (!program_.is_one_launch)
                nest.level = written[tensor] >= 0 ? written[tensor] : std::ranges::max(written) + 1;
            written[tensor] = std::max(written[tensor], nest.level);
        }
    }

    // Only if that saves a load.
    bool join(Work& into, const Work& other) {
        if (!program_.is_one_launch || into.nest.level != other.nest.level || into.group.pieces.size() == kMostStores)
            return false;
        for (const Axes axes : {into.nest.all_axes(), into.nest.all_axes() & ~into.nest.reduced}) {
            Group group = into.group;
            if (!add_piece(group, axes, other.group)) continue;
            Folded folded = fold_views(program_, homes_, group);
            if (!folded.nest || load_count(*folded.nest) >= load_count(into.nest) + load_count(other.nest)) continue;
            folded.nest->level = into.nest.level;
            into = {group, std::move(*folded.nest)};
            return true;
        }
        return false;
    }

    Program program_;
    std::vector<int> homes_;
    int cuts_ = 0;
};

}  // namespace

Program partition(const Graph& graph, bool fuses) { return Partitioner(graph, fuses).run(); }

}  // namespace ascrig::fuse
