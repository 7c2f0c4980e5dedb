ascrig_test(driver ascrig_jobs)
