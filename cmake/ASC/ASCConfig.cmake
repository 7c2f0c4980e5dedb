# find_package(ASC): makes ASC a language of the project, compiled by ascrig.

get_filename_component(_asc_package "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ASCRIG_TOOLKIT "${_asc_package}/../../ascrig/cann" ABSOLUTE)

if(NOT "${_asc_package}" IN_LIST CMAKE_MODULE_PATH)
    list(APPEND CMAKE_MODULE_PATH "${_asc_package}")
endif()
unset(_asc_package)

if(NOT DEFINED ENV{ASCEND_HOME_PATH})
    set(ENV{ASCEND_HOME_PATH} "${ASCRIG_TOOLKIT}")
endif()

# For targets that are plain C++: acl/acl.h, and the vendor's libraries by their bare names.
include_directories(SYSTEM "$<$<NOT:$<COMPILE_LANGUAGE:ASC>>:${ASCRIG_TOOLKIT}/include>")
link_directories("${ASCRIG_TOOLKIT}/lib64")

# ascendc_compile_definitions(<target> PRIVATE <definitions>...)
function(ascendc_compile_definitions target)
    target_compile_definitions(${target} ${ARGN})
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/OperatorProject.cmake")
