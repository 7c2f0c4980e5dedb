ascrig_pytest(profile)
