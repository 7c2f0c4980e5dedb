cmake_minimum_required(VERSION 3.19)
project(add_custom LANGUAGES CXX)
find_package(ASC REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(ASCEND_COMPUTE_UNIT ascend910b ascend910_93 ascend950 CACHE STRING "The chips to build for")
set(package_name ${vendor_name})

npu_op_package(${package_name} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})
add_subdirectory(op_host)
add_subdirectory(op_kernel)

enable_testing()
add_test(NAME add_custom COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tests/test_add_custom.py)
