ascrig_test(tiling)
