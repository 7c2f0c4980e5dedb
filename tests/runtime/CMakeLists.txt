ascrig_test(runtime)

add_executable(endings programs/endings.cpp)
target_compile_options(endings PRIVATE -O0 ${ASCRIG_KERNEL_FLAGS})
target_link_libraries(endings PRIVATE ascrig_library)

ascrig_pytest(runtime)
