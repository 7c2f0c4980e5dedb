cmake_minimum_required(VERSION 3.19)
project(matmul_reduce_scatter LANGUAGES CXX)
find_package(ASC REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(ASCEND_COMPUTE_UNIT ascend910b ascend910_93 ascend950 CACHE STRING "The chips to build for")
set(package_name ${vendor_name})

# The folder that holds mc2/.
set(MC2_PARENT ${CMAKE_CURRENT_SOURCE_DIR}/..)
include_directories(${MC2_PARENT})

npu_op_package(${package_name} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})
add_subdirectory(op_host)
add_subdirectory(op_kernel)
add_subdirectory(examples)

enable_testing()
add_test(NAME matmul_reduce_scatter COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/tests/test_matmul_reduce_scatter.py)
