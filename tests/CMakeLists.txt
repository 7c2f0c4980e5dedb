find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(test_support STATIC support/kernels.cpp support/rig.cpp)
set_source_files_properties(support/kernels.cpp PROPERTIES COMPILE_DEFINITIONS ASCRIG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC ascrig_library GTest::gtest GTest::gmock GTest::gtest_main rapidcheck)
target_compile_options(test_support PUBLIC -O0 ${ASCRIG_KERNEL_FLAGS})
# The tests reuse its precompiled header, so it is compiled as they are.
set_target_properties(test_support PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(test_support PRIVATE -fPIE)
target_precompile_headers(test_support PRIVATE <algorithm> <cmath> <filesystem> <functional> <map> <random> <span>
    <gmock/gmock.h>)

# ascrig_test(<name> [libraries...]) makes test_<name> from the sources of the current folder.
function(ascrig_test name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
    target_precompile_headers(test_${name} REUSE_FROM test_support)
    gtest_discover_tests(test_${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

find_program(ASCRIG_PYTHON python3 HINTS /usr/bin REQUIRED)
# Some start thousands of processes, and a sanitized one takes ten times as long to load.
set(ASCRIG_PYTEST_SECONDS 900)
if(ASCRIG_SANITIZE)
    set(ASCRIG_PYTEST_SECONDS 3600)
endif()

# ascrig_pytest(<name>) makes a test of each test_*.py in the current folder. ASCRIG_BUILD_DIR leads them to the build.
function(ascrig_pytest name)
    file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
    foreach(script ${scripts})
        get_filename_component(stem ${script} NAME_WE)
        add_test(NAME ${name}.${stem} COMMAND ${ASCRIG_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
        set_tests_properties(${name}.${stem} PROPERTIES TIMEOUT ${ASCRIG_PYTEST_SECONDS}
            ENVIRONMENT "ASCRIG_BUILD_DIR=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
    endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
    get_filename_component(folder ${suite} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
