npu_op_kernel_options(ascendc_kernels ALL OPTIONS --cce-auto-sync=off -I${MC2_PARENT})
npu_op_kernel_library(ascendc_kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR} TILING_LIBRARY cust_optiling)
npu_op_package_add(${package_name} LIBRARY ascendc_kernels)
