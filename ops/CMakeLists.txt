# The broadcast operators and the shared code of MC2 and fusion are headers: add `-I <prefix>/share/ascrig/ops`, or copy a folder.
# The other folders are operator projects, which `ascrig op` builds on demand and `ascrig new` copies.
add_library(ascrig_ops INTERFACE)
target_include_directories(ascrig_ops INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
install(DIRECTORY add_custom all_gather_matmul broadcast fusion matmul_all_reduce matmul_reduce_scatter mc2
    DESTINATION share/ascrig/ops PATTERN __pycache__ EXCLUDE)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ascrig)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/ascrig/ops SYMBOLIC)
