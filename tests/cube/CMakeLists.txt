ascrig_test(cube hwy::hwy)
