ascrig_test(registers hwy::hwy)
# The same SIMD targets as the library.
target_compile_definitions(test_registers PRIVATE $<TARGET_PROPERTY:ascrig_exec,COMPILE_DEFINITIONS>)
