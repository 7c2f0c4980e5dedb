cmake_minimum_required(VERSION 3.16)
project(test_operators CXX)
find_package(ASC REQUIRED)

set(ASCEND_COMPUTE_UNIT ascend310p ascend910b)
set(PACKAGE_TYPE RUN CACHE STRING "")
npu_op_package(acme TYPE ${PACKAGE_TYPE})

npu_op_code_gen(SRC op_host/operators.cpp PACKAGE acme OUT_DIR ${ASCEND_AUTOGEN_PATH})
file(GLOB generated ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
npu_op_library(cust_opapi ACLNN ${generated})
npu_op_library(cust_optiling TILING op_host/operators.cpp)

npu_op_kernel_sources(kernels OP_TYPE Echo KERNEL_DIR inner KERNEL_FILE echo_kernel.cpp)
npu_op_kernel_options(kernels ALL OPTIONS -DFIRST_MARK=70 -Werror --cce-no-dcache-flush)
npu_op_kernel_options(kernels Keyed OPTIONS --cce-auto-sync=off)
npu_op_kernel_options(kernels Affine COMPUTE_UNIT ascend950 OPTIONS --cce-auto-sync=off)
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR}/op_kernel TILING_LIBRARY cust_optiling)
npu_op_package_add(acme LIBRARY cust_opapi cust_optiling kernels)
