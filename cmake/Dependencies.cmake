find_package(Threads REQUIRED)
find_package(Boost REQUIRED COMPONENTS context)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

# Only BLIS's micro-kernels are used, and only its static library exports them.
find_path(BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis-serial blis REQUIRED)
find_library(BLIS_LIBRARY libblis.a PATH_SUFFIXES blis-serial REQUIRED)
add_library(blis INTERFACE IMPORTED)
target_include_directories(blis INTERFACE ${BLIS_INCLUDE_DIR})
target_link_libraries(blis INTERFACE ${BLIS_LIBRARY})

# libbacktrace ships inside GCC's private folders, which clang and CMake do not search.
find_program(ASCRIG_GCC NAMES gcc REQUIRED)
execute_process(COMMAND ${ASCRIG_GCC} -print-file-name=include
    OUTPUT_VARIABLE gcc_include OUTPUT_STRIP_TRAILING_WHITESPACE)
find_file(BACKTRACE_HEADER backtrace.h HINTS ${gcc_include} REQUIRED)
find_library(BACKTRACE_LIBRARY backtrace HINTS ${gcc_include}/.. REQUIRED)
configure_file(${BACKTRACE_HEADER} ${PROJECT_BINARY_DIR}/backtrace/backtrace.h COPYONLY)
add_library(backtrace INTERFACE IMPORTED)
target_include_directories(backtrace INTERFACE ${PROJECT_BINARY_DIR}/backtrace)
target_link_libraries(backtrace INTERFACE ${BACKTRACE_LIBRARY})
