# A project as it is written for the vendor's compiler: a library of kernels, and a plain C++ program that calls it.
#
#     eval "$(ascrig env)"
#     cmake -S examples/cmake_project -B /tmp/ramp && cmake --build /tmp/ramp
#     ASCRIG_OPTIONS='--report ramp.json' /tmp/ramp/ramp
cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "dav-2201 for the 910B, dav-3510 for the 950")
find_package(ASC REQUIRED)
project(ramp LANGUAGES ASC CXX)

add_library(ramp_kernels STATIC ramp.asc)
target_compile_options(ramp_kernels PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)

add_executable(ramp main.cpp)
target_include_directories(ramp PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_directories(ramp PRIVATE $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(ramp PRIVATE ramp_kernels ascendcl)
