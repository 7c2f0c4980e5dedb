ascrig_pytest(packages)
