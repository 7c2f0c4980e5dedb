ascrig_test(elementwise)
