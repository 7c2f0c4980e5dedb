ascrig_test(ranks)

add_executable(ranks_program programs/ranks.cpp)
target_compile_options(ranks_program PRIVATE -O0 ${ASCRIG_KERNEL_FLAGS})
target_link_libraries(ranks_program PRIVATE ascrig_library)

ascrig_pytest(ranks)
