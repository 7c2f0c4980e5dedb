set(host_sources ${CMAKE_CURRENT_SOURCE_DIR}/add_custom.cpp)
npu_op_code_gen(SRC ${host_sources} PACKAGE ${package_name} OUT_DIR ${ASCEND_AUTOGEN_PATH})

npu_op_library(cust_optiling TILING ${host_sources})

file(GLOB generated_api ${ASCEND_AUTOGEN_PATH}/aclnn*.cpp)
npu_op_library(cust_opapi ACLNN ${generated_api})

file(GLOB generated_proto ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
npu_op_library(cust_op_proto GRAPH ${host_sources} ${generated_proto})

npu_op_package_add(${package_name} LIBRARY cust_optiling cust_opapi cust_op_proto)
