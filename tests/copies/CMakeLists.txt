ascrig_test(copies)
