ascrig_test(check)
