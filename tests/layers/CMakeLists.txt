ascrig_test(layers)
