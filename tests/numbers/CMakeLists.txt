ascrig_test(numbers)
# The reference visits millions of values.
set_source_files_properties(exactness_test.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
