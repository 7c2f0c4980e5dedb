ascrig_test(fuse ascrig_jobs)
ascrig_pytest(fuse)
