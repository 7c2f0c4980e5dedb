# Everything is looked for before anything is refused, so that one message lists all that must be installed.
set(missing_packages)
macro(need found debian_package)
    if(NOT ${found})
        list(APPEND missing_packages ${debian_package})
    endif()
endmacro()

find_package(Threads REQUIRED)
find_package(Boost QUIET COMPONENTS context)
need(Boost_FOUND libboost-context-dev)
find_package(CLI11 QUIET)
need(CLI11_FOUND libcli11-dev)
find_package(fmt QUIET)
need(fmt_FOUND libfmt-dev)
find_package(hwy QUIET)
need(hwy_FOUND libhwy-dev)
find_package(nlohmann_json QUIET)
need(nlohmann_json_FOUND nlohmann-json3-dev)
find_library(SLEEF_LIBRARY sleef)
need(SLEEF_LIBRARY libsleef-dev)

# Only BLIS's micro-kernels are used, and only its static library exports them.
find_path(BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis-serial blis)
find_library(BLIS_LIBRARY libblis.a PATH_SUFFIXES blis-serial)
need(BLIS_INCLUDE_DIR libblis-serial-dev)
need(BLIS_LIBRARY libblis-serial-dev)

# libbacktrace ships inside GCC's private folders, which clang and CMake do not search.
find_program(ASCRIG_GCC NAMES gcc)
if(ASCRIG_GCC)
    execute_process(COMMAND ${ASCRIG_GCC} -print-file-name=include
        OUTPUT_VARIABLE gcc_include OUTPUT_STRIP_TRAILING_WHITESPACE)
    find_file(BACKTRACE_HEADER backtrace.h HINTS ${gcc_include})
    find_library(BACKTRACE_LIBRARY backtrace HINTS ${gcc_include}/..)
endif()
need(BACKTRACE_HEADER g++)
need(BACKTRACE_LIBRARY g++)

if(SKBUILD)
    find_package(Python QUIET COMPONENTS Interpreter Development.Module)
    need(Python_Development.Module_FOUND python3-dev)
endif()

if(missing_packages)
    list(REMOVE_DUPLICATES missing_packages)
    list(JOIN missing_packages " " missing_packages)
    message(FATAL_ERROR "ascrig cannot be built without some libraries. On Debian or Ubuntu:\n"
        "  sudo apt-get install ${missing_packages}\n"
        "Elsewhere, install their equivalents, or a wheel of ascrig, which needs none of them.")
endif()

add_library(blis INTERFACE IMPORTED)
target_include_directories(blis INTERFACE ${BLIS_INCLUDE_DIR})
target_link_libraries(blis INTERFACE ${BLIS_LIBRARY})

configure_file(${BACKTRACE_HEADER} ${PROJECT_BINARY_DIR}/backtrace/backtrace.h COPYONLY)
add_library(backtrace INTERFACE IMPORTED)
target_include_directories(backtrace INTERFACE ${PROJECT_BINARY_DIR}/backtrace)
target_link_libraries(backtrace INTERFACE ${BACKTRACE_LIBRARY})
