find_package(Threads REQUIRED)
add_executable(matmul_all_reduce_example main.cpp)
target_compile_options(matmul_all_reduce_example PRIVATE -g1)  # so that findings name its lines
target_include_directories(matmul_all_reduce_example PRIVATE ${PROJECT_SOURCE_DIR}/op_api ${ASCEND_CANN_PACKAGE_PATH}/include)
target_link_directories(matmul_all_reduce_example PRIVATE ${ASCEND_CANN_PACKAGE_PATH}/lib64)
target_link_libraries(matmul_all_reduce_example PRIVATE cust_opapi ascendcl nnopbase hccl Threads::Threads)
