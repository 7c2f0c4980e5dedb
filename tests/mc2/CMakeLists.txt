ascrig_test(mc2 ascrig_ops)
target_compile_definitions(test_mc2 PRIVATE TILING_VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/tiling_vectors.csv")
ascrig_pytest(mc2)
