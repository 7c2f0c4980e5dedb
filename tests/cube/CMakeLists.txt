ascrig_test(cube)
