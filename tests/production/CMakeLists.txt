ascrig_test(production)
ascrig_pytest(production)
