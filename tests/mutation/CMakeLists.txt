ascrig_test(mutation)

# The oracle visits every byte of thousands of programs.
set_source_files_properties(footprints.cpp oracle.cpp trace.cpp PROPERTIES COMPILE_OPTIONS -O1
    SKIP_PRECOMPILE_HEADERS ON)
