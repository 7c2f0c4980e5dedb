ascrig_test(field_bugs)
