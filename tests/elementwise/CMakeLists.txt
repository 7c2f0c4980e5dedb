ascrig_test(elementwise hwy::hwy)
# The same SIMD targets as the library.
target_compile_definitions(test_elementwise PRIVATE $<TARGET_PROPERTY:ascrig_exec,COMPILE_DEFINITIONS>)
