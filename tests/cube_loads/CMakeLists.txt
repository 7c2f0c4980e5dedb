ascrig_test(cube_loads)
