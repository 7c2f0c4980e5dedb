// Keeps what was built, for as long as nothing that went into it changes.
//
// A product never changes once it has its name, and a manifest appears by one rename, after its product. So runs
// need no lock, and one that is killed leaves only a scratch folder, which a later run removes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "driver/text.h"

namespace ascrig::driver {

class Cache {
public:
    // Writes the product to the path that it is given. Returns the paths that it depends on, present or absent.
    using Recipe = std::function<Words(const std::string& product)>;

    // In ASCRIG_CACHE_DIR, else in the user's cache folder; of ASCRIG_CACHE_MB megabytes at most.
    static Cache from_environment();
    Cache(const std::filesystem::path& folder, uint64_t limit_bytes);

    // The path of the product. `key` holds everything that decides it and is not a file.
    std::string obtain(const Words& key, const Recipe& recipe) const;

    // A folder that holds these files, by their paths within it. It stays for an hour after its last use.
    std::string obtain_folder(const std::map<std::string, std::string>& files) const;

private:
    void trim() const;

    std::filesystem::path folder_;
    uint64_t limit_bytes_;
};

}  // namespace ascrig::driver
