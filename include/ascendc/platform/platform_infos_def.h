// The graph engine's description of a chip, which a tiling context hands out.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ascrig::chip {
struct Chip;
}

namespace fe {

enum class LocalMemType { L0_A = 0, L0_B = 1, L0_C = 2, L1 = 3, L2 = 4, UB = 5, HBM = 6, RESERVED };

// No std::string crosses into the library, since host code is often built for the older ABI of that class.
class PlatFormInfos {
public:
    uint32_t GetCoreNum() const;  // vector cores
    uint32_t GetCoreNumByType(const std::string& coreType) const { return cores_of_type(coreType.c_str()); }

    void GetLocalMemSize(const LocalMemType& memType, uint64_t& size) const;
    void GetLocalMemBw(const LocalMemType& memType, uint64_t& bwSize) const;

    // An entry of the platform file. False if ascrig does not have it.
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& val) const {
        const char* found = entry(label.c_str(), key.c_str());
        if (found != nullptr) val = found;
        return found != nullptr;
    }
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& val) const {
        return GetPlatformRes(label, key, val);
    }

    const ascrig::chip::Chip& chip;

private:
    uint32_t cores_of_type(const char* type) const;
    const char* entry(const char* label, const char* key) const;
};

}  // namespace fe
