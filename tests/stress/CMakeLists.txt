ascrig_pytest(stress)
