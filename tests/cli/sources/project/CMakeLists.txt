cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-3510)
find_package(ASC REQUIRED)
project(two_libraries LANGUAGES ASC CXX)

add_library(helper STATIC helper.asc)
set_target_properties(helper PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(helper PRIVATE -dc)

add_library(kernel SHARED kernel.asc)
target_link_libraries(kernel PRIVATE helper)

add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE kernel ascendcl tiling_api)
