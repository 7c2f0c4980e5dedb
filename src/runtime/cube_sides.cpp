// The kernels that were compiled a second time, for the cube core.
#include <map>
#include <mutex>
#include <string>

#include "ascrig/launch.h"

namespace ascrig {
namespace {

struct CubeSides {
    std::mutex lock;
    std::map<std::string, AnyKernel, std::less<>> by_key;
};

// Never destroyed: a kernel may still run while the process ends.
CubeSides& cube_sides() {
    static auto* const kSides = new CubeSides;
    return *kSides;
}

}  // namespace

void offer_cube_side(const char* key, AnyKernel kernel) {
    const std::scoped_lock held(cube_sides().lock);
    cube_sides().by_key[key] = kernel;
}

AnyKernel find_cube_side(const char* key) {
    {
        const std::scoped_lock held(cube_sides().lock);
        const auto found = cube_sides().by_key.find(std::string_view(key));
        if (found != cube_sides().by_key.end()) return found->second;
    }
    not_modelled("a kernel with cube cores that is defined, or instantiated, only for the vector core");
}

}  // namespace ascrig
