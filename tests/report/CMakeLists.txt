ascrig_test(report)
ascrig_pytest(report)
