ascrig_test(cost)
ascrig_pytest(cost)
