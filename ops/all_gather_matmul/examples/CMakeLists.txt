find_package(Threads REQUIRED)
add_executable(all_gather_matmul_example main.cpp)
target_compile_options(all_gather_matmul_example PRIVATE -g1)  # so that findings name its lines
target_include_directories(all_gather_matmul_example PRIVATE ${PROJECT_SOURCE_DIR}/op_api ${ASCEND_CANN_PACKAGE_PATH}/include)
target_link_directories(all_gather_matmul_example PRIVATE ${ASCEND_CANN_PACKAGE_PATH}/lib64)
target_link_libraries(all_gather_matmul_example PRIVATE cust_opapi ascendcl nnopbase hccl Threads::Threads)
