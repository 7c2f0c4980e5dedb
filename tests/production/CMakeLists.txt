ascrig_test(production)
