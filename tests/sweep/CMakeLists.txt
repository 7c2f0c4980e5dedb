ascrig_pytest(sweep)
