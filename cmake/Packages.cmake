# What an installed tree has beyond the build tree, and how it becomes a wheel or a .deb.

set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# A wheel keeps the libraries in the toolkit's lib64. As an RPATH, this comes before LD_LIBRARY_PATH, where the
# `ascrig env` of another installation may have put another libascrig.
set(lib64 "$ORIGIN/../lib/ascrig/cann/lib64")
set_target_properties(ascrig PROPERTIES INSTALL_RPATH "$ORIGIN/../lib;${lib64};${lib64}/bundled")
target_link_options(ascrig PRIVATE LINKER:--disable-new-dtags)

# Stands for libhccl.so in a wheel: dlsym also searches the libraries that a library needs.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/wheel/empty.cpp CONTENT "")
add_library(ascrig_forward MODULE ${PROJECT_BINARY_DIR}/wheel/empty.cpp)
target_link_libraries(ascrig_forward PRIVATE -Wl,--no-as-needed $<TARGET_FILE:ascrig_library>)
set_target_properties(ascrig_forward PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/wheel
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/../../lib64")
add_dependencies(ascrig_forward ascrig_library)
add_dependencies(ascrig ascrig_forward)

install(FILES LICENSE ${packaging}/THIRD-PARTY-NOTICES DESTINATION share/doc/ascrig)

set(shells bash zsh fish)
set(completions bash-completion/completions/ascrig zsh/site-functions/_ascrig fish/vendor_completions.d/ascrig.fish)
foreach(shell completion IN ZIP_LISTS shells completions)
    get_filename_component(folder ${completion} DIRECTORY)
    get_filename_component(name ${completion} NAME)
    install(FILES cli/shells/completion.${shell} DESTINATION share/${folder} RENAME ${name})
    file(READ cli/shells/completion.${shell} script_${shell})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/shells/completion.${shell})
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/shells/scripts.inc @ONLY CONTENT [[
{"bash", R"script(@script_bash@)script"}, {"zsh", R"script(@script_zsh@)script"}, {"fish", R"script(@script_fish@)script"},
]])
set_source_files_properties(cli/completion.cpp TARGET_DIRECTORY ascrig
    PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/shells)

if(SKBUILD)
    set(ASCRIG_BUILD ${PROJECT_BINARY_DIR})
    include(${packaging}/wheel/Wheel.cmake)
    return()
endif()

if(TARGET _core)
    # pytest finds the plug-in by this folder, which pip would otherwise write.
    set(dist_info ${PROJECT_BINARY_DIR}/dist-info)
    file(CONFIGURE OUTPUT ${dist_info}/METADATA CONTENT
        "Metadata-Version: 2.1\nName: ascrig\nVersion: ${PROJECT_VERSION}\nSummary: ${PROJECT_DESCRIPTION}\nRequires-Dist: numpy\n")
    file(CONFIGURE OUTPUT ${dist_info}/entry_points.txt CONTENT "[pytest11]\nascrig = ascrig.pytest_plugin\n")
    install(DIRECTORY ${dist_info}/ DESTINATION ${ASCRIG_PYTHON_DESTINATION}/ascrig-${PROJECT_VERSION}.dist-info)

    # The module suits one release of Python.
    execute_process(COMMAND ${Python_EXECUTABLE} -c
        "import sys; n = sys.version_info[1]; print(f'python3 (>= 3.{n}), python3 (<< 3.{n + 1}), python3-numpy')"
        OUTPUT_VARIABLE CPACK_ASCRIG_PYTHON_DEPENDS OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The ascrig authors" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "ascrig compiles unmodified source for the Ascend 910B or 950 with the host's C++
compiler, runs it on up to eight ranks, and names races, memory faults and
deadlocks by source line. A timing model says how long a kernel would take.")
# A prefix of its own, so that no other program finds a libhccl.so in /usr/lib.
set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/ascrig)
set(CPACK_PRE_BUILD_SCRIPTS ${packaging}/deb/Finish.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang, clangd, cmake, gdb, openmpi-bin, python3-pytest")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/deb/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
include(CPack)
