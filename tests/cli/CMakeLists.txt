ascrig_pytest(cli)
