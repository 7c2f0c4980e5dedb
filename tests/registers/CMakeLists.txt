ascrig_test(registers)
