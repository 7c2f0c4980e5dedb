#include "driver/build.h"

#include <algorithm>
#include <array>

#include "driver/cache.h"
#include "driver/dependencies.h"
#include "driver/diagnosis.h"
#include "driver/installation.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;

Words folders_in(const char* variable) {
    Words folders;
    const std::string value = environment_variable(variable);
    for (const std::string_view folder : split_at(value, ":")) folders.emplace_back(folder);
    return folders;
}

Words header_folders(const Words& flags) {
    Words folders{installation().include / "ascendc", installation().aliases, "/usr/local/include"};
    for (const char* option : {"-I", "-iquote", "-isystem", "-idirafter"}) append(folders, values_of(flags, option));
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) append(folders, folders_in(variable));
    return folders;
}

// Every file that a -l could mean, outside the system's own folders.
Words library_candidates(const Words& flags) {
    Words folders = values_of(flags, "-L");
    append(folders, folders_in("LIBRARY_PATH"));
    folders.emplace_back("/usr/local/lib");
    Words files;
    for (const std::string& name : values_of(flags, "-l")) {
        for (const fs::path folder : folders) {
            if (name.starts_with(':')) files.push_back(folder / name.substr(1));
            append(files, {folder / ("lib" + name + ".so"), folder / ("lib" + name + ".a")});
        }
    }
    return files;
}

// Of a list like PATH, in which an empty item is the working folder.
bool has_relative_item(const std::string& list) {
    if (list.empty()) return false;
    const std::string items = ":" + list;
    for (size_t colon = 0; colon != items.npos; colon = items.find(':', colon + 1)) {
        if (items[colon + 1] != '/') return true;
    }
    return false;
}

// Whether a build means the same in every working folder, as that of an operator project does.
bool names_only_absolute_paths(const BuildRequest& request) {
    const auto is_absolute = [](const std::string& path) { return path.starts_with('/'); };
    const auto is_placeless = [](const std::string& flag) {
        constexpr std::array kStarts = {"/",  "-I/",   "-D",    "-U",      "-O",
                                        "-g", "-std=", "-Wno-", "-Wl,-z,", "-Wl,--gc-sections,-z,"};
        return is_one_of(flag, {"-include", "-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-shared"}) ||
               std::ranges::any_of(kStarts, [&](const char* start) { return flag.starts_with(start); });
    };
    return std::ranges::all_of(request.inputs, is_absolute) &&
           std::ranges::all_of(request.compile.flags, is_placeless) &&
           std::ranges::all_of(request.link_flags, is_placeless);
}

class Builder {
public:
    explicit Builder(const BuildRequest& request) : request_(request) {}

    std::string object_of(const std::string& source, bool with_epilogue) const {
        const CompileOptions& options = request_.compile;
        Words key = common_key("compile");
        append(key, {source, digest(read_file(source, kSourceFile)), std::to_string(options.architecture->number),
                     options.auto_sync ? "auto-sync" : "", options.tiling_struct, join(options.flags, "\n")});
        if (options.is_host_code) key.emplace_back("host");
        if (with_epilogue) append(key, request_.epilogue_key);
        return cache_.obtain(key, [&](const std::string& object) {
            const std::string rule = object + ".d";
            const Words own_files = compile(source, with_epilogue, object, {"-MD", "-MF", rule, "-MT", "object"});
            for (const std::string& file : own_files) refuse_misread_text(file);
            Words dependencies = parse_make_rule(read_file(rule));
            append(dependencies, shadowing_paths(dependencies, own_files, header_folders(options.flags)));
            return dependencies;
        });
    }

    std::string link(const Words& objects, Words libraries) const {
        Words arguments = objects;
        append(arguments, libraries);
        append(arguments, request_.compile.flags);
        append(arguments, request_.link_flags);
        // The program runs from the cache, and must still find the libraries that it was linked with.
        Words folders = values_of(request_.link_flags, "-L");
        for (const std::string& library : libraries) folders.push_back(fs::absolute(library).parent_path());
        for (const std::string& folder : folders) {
            append(arguments, {"-Xlinker", "-rpath", "-Xlinker", fs::absolute(folder)});
        }
        Words key = common_key("link");
        append(key, arguments);
        return cache_.obtain(key, [&](const std::string& program) {
            toolchain_.link(arguments, program);
            append(libraries, library_candidates(request_.link_flags));
            libraries.push_back(installation().library);
            return libraries;
        });
    }

private:
    Words common_key(const char* step) const {
        const Installation& home = installation();
        bool depends_on_folder = !names_only_absolute_paths(request_);
        Words key{step, toolchain_.compiler().identity, home.executable, stamp_of(home.executable)};
        for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
                                     "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"}) {
            key.push_back(environment_variable(variable));
            depends_on_folder |= has_relative_item(key.back());
        }
        if (depends_on_folder) key.push_back(fs::current_path());
        return key;
    }

    // Returns the user's own files that went into the object.
    Words compile(const std::string& source, bool with_epilogue, const std::string& object, Words rule_flags) const {
        const CompileOptions& options = request_.compile;
        if (options.is_host_code) {
            append(rule_flags, {"-std=gnu++17", "-g1", "-fno-omit-frame-pointer", "-fno-strict-aliasing", "-pipe"});
            append(rule_flags, options.flags);
            append(rule_flags, {"-c", "-x", "c++", source, "-o", object});
            toolchain_.run_plain(rule_flags);
            return {source};
        }
        if (kind_of_input(source) == InputKind::c) {
            append(rule_flags, {"-O2", "-g1"});
            append(rule_flags, options.flags);
            append(rule_flags, {"-c", "-x", "c", source, "-o", object});
            toolchain_.run_plain(rule_flags);
            return {source};
        }
        return toolchain_.compile({source, object, "-c", rule_flags, with_epilogue ? request_.epilogue : Epilogue{}},
                                  options);
    }

    const BuildRequest& request_;
    const Toolchain toolchain_;
    const Cache cache_ = Cache::from_environment();
};

}  // namespace

std::string build(const BuildRequest& request) {
    const Builder builder(request);
    Words objects;
    Words libraries;
    for (const std::string& input : request.inputs) {
        if (kind_of_input(input) == InputKind::linker_input) {
            libraries.push_back(fs::absolute(input));
        } else {
            objects.push_back(builder.object_of(input, objects.empty()));
        }
    }
    std::string result = builder.link(objects, libraries);
    if (request.on_built) request.on_built();
    return result;
}

std::string cached_file(const std::string& text) {
    return Cache::from_environment().obtain({"text", text}, [&](const std::string& path) {
        write_file(path, text);
        return Words{};
    });
}

}  // namespace ascrig::driver
