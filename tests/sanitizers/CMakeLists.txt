# scripts/sanitize runs it before the tests.
add_executable(planted_faults EXCLUDE_FROM_ALL planted_faults.cpp)
target_compile_options(planted_faults PRIVATE -O0 ${ASCRIG_KERNEL_FLAGS})
target_link_libraries(planted_faults PRIVATE test_support)
