ascrig_pytest(packages)
# No package is made of a sanitized build.
if(ASCRIG_SANITIZE)
    set_tests_properties(packages.test_installs PROPERTIES DISABLED ON)
endif()
