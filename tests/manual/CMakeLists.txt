ascrig_pytest(manual)
