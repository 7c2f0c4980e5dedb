ascrig_test(shuffles hwy::hwy)
