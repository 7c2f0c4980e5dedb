# The vendor's older build of kernels: ascendc_library() and its kin. It reads SOC_VERSION and RUN_MODE.

get_filename_component(_ascendc_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_ascendc_folder}/../ASC/ASCConfig.cmake")
unset(_ascendc_folder)
set(ASCRIG_TOOLKIT "${ASCRIG_TOOLKIT}" CACHE INTERNAL "")
enable_language(ASC)
include(GNUInstallDirs)

# What a host program links to reach ACL.
if(NOT TARGET host_intf_pub)
    add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
    target_include_directories(host_intf_pub INTERFACE "${ASCRIG_TOOLKIT}/include")
    target_link_libraries(host_intf_pub INTERFACE "${ASCRIG_TOOLKIT}/lib64/libascendcl.so")
endif()

# ascendc_library(<target> [STATIC | SHARED] <source>...)
function(ascendc_library target)
    if(NOT SOC_VERSION)
        message(FATAL_ERROR "ascendc_library needs SOC_VERSION, such as Ascend910B1: see `ascrig chips`")
    endif()
    cmake_parse_arguments(PARSE_ARGV 1 library "STATIC;SHARED" "" "")
    set(sources ${library_UNPARSED_ARGUMENTS})
    if(library_SHARED)
        add_library(${target} SHARED ${sources})
    else()
        add_library(${target} STATIC ${sources})
    endif()
    list(FILTER sources EXCLUDE REGEX "\\.(h|hpp)$")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)

    set(headers "${CMAKE_BINARY_DIR}/include/${target}")
    file(MAKE_DIRECTORY "${headers}")
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib" ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
    target_compile_options(${target} PRIVATE "--npu-soc=${SOC_VERSION}" "--run-mode=${RUN_MODE}" "--launchers=${headers}")
    target_include_directories(${target} INTERFACE "${headers}")
    target_link_libraries(${target} INTERFACE host_intf_pub)
    _ascendc_launch_headers(${target} ${sources})

    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR})
    install(DIRECTORY "${headers}" DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# Compiling a source writes its headers too, but Ninja would compile the host's sources at the same time.
function(_ascendc_launch_headers target)
    set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
    set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    set(stamps)
    foreach(source ${ARGN})
        get_filename_component(source "${source}" ABSOLUTE)
        string(MD5 name "${source}")
        set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}-${name}.stamp")
        add_custom_command(OUTPUT "${stamp}" DEPENDS "${source}"
            COMMAND "${CMAKE_ASC_COMPILER}" "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>"
                "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
                -E -o /dev/null -x asc "${source}"
            COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
            COMMENT "Finding the kernels of ${source}" COMMAND_EXPAND_LISTS VERBATIM)
        list(APPEND stamps "${stamp}")
    endforeach()
    add_custom_target(${target}_launch_headers DEPENDS ${stamps})
    add_dependencies(${target} ${target}_launch_headers)
endfunction()

function(ascendc_fatbin_library target)
    message(FATAL_ERROR "ascendc_fatbin_library is not modelled: ascrig makes no binary for a device")
endfunction()

# These three take <target> [PRIVATE] <item>...
function(ascendc_compile_definitions target)
    target_compile_definitions(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_include_directories target)
    target_include_directories(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_compile_options target)
    list(REMOVE_ITEM ARGN -forward-options-to-host-compiler)
    target_compile_options(${target} PRIVATE ${ARGN})
endfunction()
