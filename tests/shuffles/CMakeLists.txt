ascrig_test(shuffles)
