ascrig_test(timing)
target_compile_options(test_timing PRIVATE -Wno-missing-field-initializers)
ascrig_pytest(timing)
