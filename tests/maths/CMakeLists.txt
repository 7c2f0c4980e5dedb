ascrig_test(maths hwy::hwy)
# The same SIMD targets as the library.
target_compile_definitions(test_maths PRIVATE $<TARGET_PROPERTY:ascrig_exec,COMPILE_DEFINITIONS>)
