ascrig_test(ops ascrig_operators)
ascrig_pytest(ops)
