set(host_sources ${CMAKE_CURRENT_SOURCE_DIR}/all_gather_matmul.cpp)
npu_op_code_gen(SRC ${host_sources} PACKAGE ${package_name} OUT_DIR ${ASCEND_AUTOGEN_PATH}
    COMPILE_OPTIONS -I${MC2_PARENT})

npu_op_library(cust_optiling TILING ${host_sources})
target_link_libraries(cust_optiling PRIVATE ${CMAKE_DL_LIBS})

file(GLOB generated_api ${ASCEND_AUTOGEN_PATH}/aclnn*.cpp)
npu_op_library(cust_opapi ACLNN ${generated_api} ${PROJECT_SOURCE_DIR}/op_api/aclnn_all_gather_matmul.cpp)
target_include_directories(cust_opapi PRIVATE ${ASCEND_AUTOGEN_PATH})
target_link_libraries(cust_opapi PRIVATE ${CMAKE_DL_LIBS})

file(GLOB generated_proto ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
npu_op_library(cust_op_proto GRAPH ${host_sources} ${generated_proto})

npu_op_package_add(${package_name} LIBRARY cust_optiling cust_opapi cust_op_proto)
npu_op_package_add(${package_name} FILES ${PROJECT_SOURCE_DIR}/op_api/aclnn_all_gather_matmul.h TYPE ACLNN)
