# NumPy is the outside reference. The system's Python has it even where another comes first on the PATH.
find_program(ASCRIG_PYTHON python3 HINTS /usr/bin REQUIRED)
ascrig_test(tensor)
target_compile_definitions(test_tensor PRIVATE ASCRIG_PYTHON="${ASCRIG_PYTHON}")
