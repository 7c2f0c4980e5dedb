ascrig_test(projects ascrig_jobs)
ascrig_pytest(projects)
