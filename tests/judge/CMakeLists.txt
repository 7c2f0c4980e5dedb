ascrig_pytest(judge)
