ascrig_pytest(rules)
