ascrig_test(machine)
