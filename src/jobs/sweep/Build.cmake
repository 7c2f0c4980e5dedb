# Makes each script a string for python.cpp, so that an installed ascrig needs no file for it.
foreach(name serve fused)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.py script)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name}.py)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.py.inc CONTENT "R\"py(@script@)py\"" @ONLY)
endforeach()
target_include_directories(ascrig_jobs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
