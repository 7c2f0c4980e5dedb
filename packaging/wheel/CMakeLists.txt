# Makes the wheel from a finished build, with no compiling:
#     pip wheel . -Ccmake.source-dir=packaging/wheel -Ccmake.define.ASCRIG_BUILD=$PWD/build
cmake_minimum_required(VERSION 3.22)
project(ascrig_wheel LANGUAGES NONE)

find_package(Python REQUIRED COMPONENTS Interpreter)
if(NOT EXISTS "${ASCRIG_BUILD}/python/ascrig/_core.${SKBUILD_SOABI}.so")
    message(FATAL_ERROR "ASCRIG_BUILD (${ASCRIG_BUILD}) has no Python module for ${SKBUILD_SOABI}: see scripts/package")
endif()
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
    COMMAND [==[${CMAKE_COMMAND}]==] --install [==[${ASCRIG_BUILD}]==] --prefix \"\${CMAKE_INSTALL_PREFIX}\")")
include(Wheel.cmake)
