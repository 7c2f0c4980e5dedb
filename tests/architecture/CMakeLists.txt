ascrig_pytest(architecture)
