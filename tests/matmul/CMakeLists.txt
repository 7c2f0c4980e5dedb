ascrig_test(matmul)
# The float64 reference multiplies billions of numbers.
set_source_files_properties(matrices.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
