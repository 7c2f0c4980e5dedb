if(NOT TARGET _core)
    return()
endif()
set(ASCRIG_TORCH_PYTHON "" CACHE FILEPATH "A Python with PyTorch, of the release that the module is built for")

set(environment ASCRIG_BUILD_DIR=${PROJECT_BINARY_DIR} XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache
    PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/tests/bytecode)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
    get_filename_component(stem ${script} NAME_WE)
    set(python ${Python_EXECUTABLE})
    if(stem MATCHES "torch" AND ASCRIG_TORCH_PYTHON)
        set(python ${ASCRIG_TORCH_PYTHON})
    endif()
    add_test(NAME python.${stem} COMMAND ${python} -m pytest -q -p no:cacheprovider ${script})
    # pytest exits with 5 if it skipped the whole file.
    set_tests_properties(python.${stem} PROPERTIES TIMEOUT ${ASCRIG_PYTEST_SECONDS} SKIP_RETURN_CODE 5
        ENVIRONMENT "${environment}")
endforeach()
