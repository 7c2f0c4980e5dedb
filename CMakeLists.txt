cmake_minimum_required(VERSION 3.22)
project(ascrig VERSION 0.1.0 LANGUAGES CXX
    DESCRIPTION "Runs, checks, times and generates Ascend C kernels with no NPU")

option(ASCRIG_TESTS "Build the tests" ON)
option(ASCRIG_WERROR "Treat compiler warnings as errors" OFF)

set(ASCRIG_PYTHON_DESTINATION lib/python3/dist-packages)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Unity.cmake)

add_subdirectory(ops)
add_subdirectory(src)
add_subdirectory(cli)
add_subdirectory(python)
include(cmake/Toolkit.cmake)
include(cmake/Packages.cmake)

if(ASCRIG_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
