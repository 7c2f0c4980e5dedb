# find_package(tikicpulib): the target tikicpulib::<SOC_VERSION>, for kernels that are compiled as plain C++ and run
# with ICPU_RUN_KF.

get_filename_component(_tikicpulib_root "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(_tikicpulib_root "${_tikicpulib_root}/../../../ascrig" ABSOLUTE)

function(_tikicpulib_add_chip soc architecture version)
    if(TARGET tikicpulib::${soc})
        return()
    endif()
    add_library(tikicpulib::${soc} INTERFACE IMPORTED)
    target_include_directories(tikicpulib::${soc} INTERFACE "${_tikicpulib_root}/cann/include" "${_tikicpulib_root}/aliases")
    target_compile_definitions(tikicpulib::${soc} INTERFACE ASCENDC_CPU_DEBUG __CCE_KT_TEST__
        __NPU_ARCH__=${architecture} __CCE_AICORE__=${version} __DAV_C${version}__)
    target_compile_options(tikicpulib::${soc} INTERFACE -fno-strict-aliasing -ffp-contract=off -fno-omit-frame-pointer
        -fno-optimize-sibling-calls -Wno-narrowing)
    target_compile_features(tikicpulib::${soc} INTERFACE cxx_std_17)
    target_link_directories(tikicpulib::${soc} INTERFACE "${_tikicpulib_root}/cann/lib64")
    target_link_libraries(tikicpulib::${soc} INTERFACE "${_tikicpulib_root}/cann/lib64/libascrig.so")
endfunction()

if(SOC_VERSION MATCHES "^[Aa]scend(950|910_95)")
    _tikicpulib_add_chip(${SOC_VERSION} 3510 310)
elseif(SOC_VERSION MATCHES "^[Aa]scend910([Bb]|_93)")
    _tikicpulib_add_chip(${SOC_VERSION} 2201 220)
else()
    set(tikicpulib_FOUND FALSE)
    set(tikicpulib_NOT_FOUND_MESSAGE "SOC_VERSION is '${SOC_VERSION}': `ascrig chips` lists those that are modelled")
endif()
