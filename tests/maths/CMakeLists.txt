ascrig_test(maths)
