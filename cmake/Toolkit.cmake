# Lays out, in the build tree, everything that `ascrig` needs beside itself, and installs the same.
#   include/{ascrig,ascendc}   the headers
#   lib/cmake/ASC              find_package(ASC)
#   lib/cmake/ascendc          ascendc_library() and find_package(tikicpulib)
#   lib/ascrig/aliases         the vendor's other names for kernel_operator.h
#   lib/ascrig/cann            links that have the shape of a CANN installation: ASCEND_HOME_PATH

set(aliases ${PROJECT_BINARY_DIR}/lib/ascrig/aliases)
set(toolkit ${PROJECT_BINARY_DIR}/lib/ascrig/cann)

# Links are relative, so that an installed tree can be moved.
function(link_in_tree link target)
    get_filename_component(folder ${link} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(RELATIVE_PATH relative ${folder} ${target})
    file(CREATE_LINK ${relative} ${link} SYMBOLIC)
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
foreach(folder ascrig ascendc)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/${folder} ${PROJECT_BINARY_DIR}/include/${folder} SYMBOLIC)
endforeach()

file(GLOB package CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/ASC/*)
foreach(file ${package})
    get_filename_component(name ${file} NAME)
    configure_file(${file} ${PROJECT_BINARY_DIR}/lib/cmake/ASC/${name} COPYONLY)
endforeach()

# The vendor splits its basic API over these headers, and has each both with and without "basic_api/".
set(alias_names kernel_basic_intf kernel_common kernel_cube_intf kernel_log kernel_macros kernel_operator_intf kernel_operator_layout
    kernel_prof_trace_intf kernel_tensor kernel_tpipe kernel_type kernel_utils kernel_vec_intf)
foreach(part binary brcb data_copy fixpipe gather mm transpose unary)
    list(APPEND alias_names kernel_struct_${part})
endforeach()
foreach(part atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe limits mm scalar
        set_atomic sys_var utils vec_bilinearinterpolation vec_binary vec_binary_scalar vec_brcb vec_cmpsel
        vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_scatter
        vec_ternary_scalar vec_transpose vec_unary vec_vconv)
    list(APPEND alias_names kernel_operator_${part}_intf)
endforeach()
foreach(name ${alias_names})
    foreach(folder . basic_api)
        file(CONFIGURE OUTPUT ${aliases}/${folder}/${name}.h CONTENT "#include <kernel_operator.h>\n")
    endforeach()
endforeach()

foreach(part addrreg_intf common_intf datacopy_intf intf maskreg_intf membar_intf struct_intf utils)
    foreach(name basic_api/reg_compute/kernel_reg_compute reg_compute/kernel_reg_compute micro_api/kernel_micro)
        file(CONFIGURE OUTPUT ${aliases}/${name}_${part}.h CONTENT "#include <kernel_operator.h>\n")
    endforeach()
endforeach()

file(CONFIGURE OUTPUT ${aliases}/adv_api/pad/broadcast.h CONTENT "#include <kernel_operator.h>\n")
file(CONFIGURE OUTPUT ${aliases}/basic_api/kernel_operator_list_tensor_intf.h
    CONTENT "#include <kernel_operator_list_tensor_intf.h>\n")
foreach(name lib/matmul/matmul lib/matmul/matmul_intf lib/matmul/matmul_client lib/matmul/matmul_config
        adv_api/matmul_intf adv_api/matmul/matmul adv_api/matmul/matmul_intf matmul/matmul matmul/matmul_intf matmul_intf)
    file(CONFIGURE OUTPUT ${aliases}/${name}.h CONTENT "#include <lib/matmul_intf.h>\n")
endforeach()

# alias_headers(<header> <other name>...)
function(alias_headers header)
    foreach(name ${ARGN})
        file(CONFIGURE OUTPUT ${aliases}/${name} CONTENT "#include <${header}>\n")
    endforeach()
endfunction()

# Operator libraries have op_common and op_common/op_host on their include paths.
file(GLOB_RECURSE common_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/ascendc/op_common
    ${PROJECT_SOURCE_DIR}/include/ascendc/op_common/*.h)
foreach(name ${common_headers})
    string(REGEX REPLACE "^op_host/" "" shorter ${name})
    alias_headers(op_common/${name} ${name} ${shorter})
endforeach()
# The high-level library has a header for each function, and another for its tiling, in adv_api or in the older lib.
set(library_names pad/kernel_operator_pad_intf utils/init_global_memory)
foreach(name acos acosh asin asinh atan atanh axpy ceil clamp cos cosh cumsum digamma erf erfc exp floor fma fmod frac
        lgamma log power round sign sin sinh tan tanh trunc xor)
    list(APPEND library_names math/${name})
endforeach()
foreach(name geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflashv2 softmaxgrad swiglu swish)
    list(APPEND library_names activation/${name})
endforeach()
list(APPEND library_names reduce/mean reduce/reduce reduce/sum)
foreach(name ${library_names})
    alias_headers(kernel_operator.h adv_api/${name}.h lib/${name}.h)
    alias_headers(tiling/tiling_api.h adv_api/${name}_tiling.h lib/${name}_tiling.h)
endforeach()
alias_headers(kernel_operator.h impl/dav_c220/kernel_operator_reg_others_impl.h)
alias_headers(lib/matmul_intf.h lib/matrix/matmul/matmul.h lib/matrix/matmul/tiling.h)
alias_headers(kernel_operator.h lib/hccl/hccl.h)
alias_headers(tiling/hccl/hccl_tiling.h lib/hccl/hccl_tiling.h adv_api/hccl/hccl_tiling.h hccl/hccl_tiling.h)
alias_headers(base/alog_pub.h alog_pub.h dlog_pub.h base/dlog_pub.h slog.h toolchain/slog.h)
alias_headers(base/err_msg.h error_manager/error_manager.h)
alias_headers(platform/platform_infos_def.h platform_infos_def.h)
alias_headers(register/op_def_registry.h register/op_def.h register/op_def_factory.h register/op_config_registry.h)
alias_headers(register/op_impl_registry.h register/device_op_impl_registry.h register/op_ct_impl_registry.h)
foreach(name compute_node_info continuous_vector extended_kernel_context infer_datatype_context infer_shape_context
        infer_shape_range_context kernel_context range runtime_attrs shape storage_format storage_shape tensor tensor_data
        tiling_context tiling_data tiling_parse_context)
    alias_headers(register/op_impl_registry.h exe_graph/runtime/${name}.h runtime/${name}.h)
endforeach()
foreach(name aicpu/aicpu_task bfloat16 fast_vector format_utils fp16_t framework_op object op_arg_def
        op_cache op_config op_def op_dfx small_vector tensor_view_utils)
    alias_headers(opdev/op_executor.h opdev/${name}.h)
endforeach()
foreach(name cast reshape slice transdata transpose)
    alias_headers(aclnn_kernels/contiguous.h aclnn_kernels/${name}.h)
endforeach()
alias_headers(acl/acl.h runtime/kernel.h)  # included, and not used, by the headers of MC2 operators
alias_headers(aclnn/aclnn_util.h aclnn_util.h aclnnop/aclnn_util.h)
alias_headers(graph/types.h graph/error_codes.h graph/c_types.h external/graph/types.h)
alias_headers(graph/operator_reg.h graph/operator.h)

file(REMOVE_RECURSE ${toolkit})
configure_file(${PROJECT_SOURCE_DIR}/cmake/set_env.sh ${toolkit}/set_env.sh COPYONLY)
link_in_tree(${toolkit}/cmake ${PROJECT_BINARY_DIR}/lib/cmake/ASC)
foreach(name ascendc.cmake tikicpulib-config.cmake)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/legacy/${name} ${PROJECT_BINARY_DIR}/lib/cmake/ascendc/${name} COPYONLY)
endforeach()
foreach(folder compiler/tikcpp/ascendc_kernel_cmake tools/tikcpp/ascendc_kernel_cmake tools/tikicpulib/lib/cmake/tikicpulib
        share/tikicpulib)
    link_in_tree(${toolkit}/${folder} ${PROJECT_BINARY_DIR}/lib/cmake/ascendc)
endforeach()
file(CONFIGURE OUTPUT ${toolkit}/bin/setenv.bash CONTENT [[source "$(dirname "${BASH_SOURCE[0]}")/../set_env.sh"
]] @ONLY)
foreach(program bin/ascrig bin/bisheng ccec_compiler/bin/bisheng)
    link_in_tree(${toolkit}/${program} ${PROJECT_BINARY_DIR}/bin/ascrig)
endforeach()
foreach(library ascrig acl_rt alog ascend_dump ascendalog ascendc_runtime ascendcl c_sec error_manager graph_base mmpa msprofiler
        nnopbase npu_drv platform profapi register runtime runtime_camodel tiling_api unified_dlog
        acl_op_compiler exe_graph graph metadef opapi rt2_registry)
    link_in_tree(${toolkit}/lib64/lib${library}.so ${PROJECT_BINARY_DIR}/lib/libascrig.so)
endforeach()
# Tiling functions open libhccl.so by name, and the loader looks for that beside libascrig too.
foreach(link ${toolkit}/lib64/libhccl.so ${toolkit}/lib64/libhcomm.so ${PROJECT_BINARY_DIR}/lib/libhccl.so)
    link_in_tree(${link} ${PROJECT_BINARY_DIR}/lib/libascrig.so)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/lib/libhccl.so DESTINATION lib)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/ascendc
    ${PROJECT_SOURCE_DIR}/include/ascendc/*)
foreach(name ${headers})
    link_in_tree(${toolkit}/include/${name} ${PROJECT_BINARY_DIR}/include/ascendc/${name})
endforeach()
link_in_tree(${toolkit}/include/ascrig ${PROJECT_BINARY_DIR}/include/ascrig)
foreach(folder bin ccec_compiler include lib64)
    link_in_tree(${toolkit}/${CMAKE_SYSTEM_PROCESSOR}-linux/${folder} ${toolkit}/${folder})
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ascrig ${PROJECT_BINARY_DIR}/lib/cmake DESTINATION lib)
