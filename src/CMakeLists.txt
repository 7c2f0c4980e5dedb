# libascrig is what a user's program links: everything that a running kernel needs.
add_library(ascrig_headers INTERFACE)
target_include_directories(ascrig_headers INTERFACE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/ascendc ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ascrig_headers INTERFACE fmt::fmt)

add_library(ascrig_library SHARED)
set_target_properties(ascrig_library PROPERTIES OUTPUT_NAME ascrig)
target_link_libraries(ascrig_library PUBLIC ascrig_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(ascrig_library PRIVATE LINKER:-Bsymbolic-functions)
install(TARGETS ascrig_library LIBRARY DESTINATION lib)

# ascrig_module(<folder> [libraries...]) puts the folder's sources into libascrig.
function(ascrig_module folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(ascrig_${folder} OBJECT ${sources})
    target_compile_options(ascrig_${folder} PRIVATE -fno-semantic-interposition)
    target_link_libraries(ascrig_${folder} PRIVATE ascrig_headers ${ARGN})
    target_link_libraries(ascrig_library PRIVATE ascrig_${folder})
    ascrig_unite(ascrig_${folder})
endfunction()

ascrig_module(support)
ascrig_module(chip)
ascrig_module(isa)
ascrig_module(cost)
ascrig_module(exec blis hwy::hwy ${SLEEF_LIBRARY})
# Their loops over rows vectorise only at this level.
set_source_files_properties(exec/layers/matrix.cpp exec/layers/reductions.cpp exec/shuffle/gathers.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
ascrig_module(registers Boost::context hwy::hwy ${SLEEF_LIBRARY})
# g++ would move a shortcut's few integer steps to the vector unit, which is the busy one.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set_source_files_properties(registers/simd.cpp PROPERTIES COMPILE_OPTIONS -mno-stv)
endif()
# Each SIMD target compiles every kernel again, so there are few.
foreach(module ascrig_exec ascrig_registers)
    target_compile_definitions(${module} PRIVATE
        "HWY_DISABLED_TARGETS=~(HWY_SCALAR|HWY_EMU128|HWY_SSE4|HWY_AVX2|HWY_AVX3|HWY_NEON)")
endforeach()
ascrig_module(report nlohmann_json::nlohmann_json)
target_compile_definitions(ascrig_report PRIVATE ASCRIG_VERSION="${PROJECT_VERSION}")
include(report/page/Embed.cmake)
ascrig_embed_page(${CMAKE_CURRENT_BINARY_DIR}/embedded/page.inc)
target_include_directories(ascrig_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
# It runs once, as a program ends.
target_compile_options(ascrig_report PRIVATE $<$<CONFIG:Release>:-O1>)
ascrig_module(machine Boost::context backtrace)
ascrig_module(comm)
ascrig_module(api)
ascrig_module(check)
# The checker runs at every instruction, and is a tenth faster for this.
target_compile_options(ascrig_check PRIVATE $<$<CONFIG:Release>:-O3>)
ascrig_module(timing)
# Records are built by naming a few of their fields.
target_compile_options(ascrig_timing PRIVATE -Wno-missing-field-initializers $<$<CONFIG:Release>:-O3>)
ascrig_module(tensor)
ascrig_module(runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(runtime/options.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>) # for CLI11
ascrig_module(project)
# It runs once for each call of an operator, and no kernel waits for it.
target_compile_options(ascrig_project PRIVATE $<$<CONFIG:Release>:-O1>)

add_subdirectory(mpi)
add_subdirectory(operators)

# The fusion compiler. It prices the copies that the headers in ops/fusion make.
file(GLOB_RECURSE fuse_sources CONFIGURE_DEPENDS fuse/*.cpp)
add_library(ascrig_fuse STATIC ${fuse_sources})
target_link_libraries(ascrig_fuse PUBLIC ascrig_library ascrig_ops)
ascrig_unite(ascrig_fuse)
target_compile_options(ascrig_fuse PRIVATE $<$<CONFIG:Release>:-O1>)

# What builds and runs users' programs. The command line links it; those programs do not.
file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(ascrig_driver STATIC ${driver_sources})
target_link_libraries(ascrig_driver PUBLIC ascrig_library PRIVATE nlohmann_json::nlohmann_json)
ascrig_unite(ascrig_driver)

file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS jobs/*.cpp)
add_library(ascrig_jobs STATIC ${tool_sources})
target_link_libraries(ascrig_jobs PUBLIC ascrig_driver ascrig_fuse ascrig_operators ${CMAKE_DL_LIBS}
    PRIVATE nlohmann_json::nlohmann_json)
ascrig_unite(ascrig_jobs)
# It spends its time waiting for the compiler.
target_compile_options(ascrig_jobs PRIVATE $<$<CONFIG:Release>:-O1>)
if(ASCRIG_SANITIZE)
    target_compile_definitions(ascrig_driver PRIVATE ASCRIG_SANITIZER_FLAG="${ASCRIG_SANITIZER_FLAG}"
        ASCRIG_SANITIZER_LINK_FLAGS="${ASCRIG_SANITIZER_LINK_FLAGS}")
endif()
include(jobs/sweep/Build.cmake)
