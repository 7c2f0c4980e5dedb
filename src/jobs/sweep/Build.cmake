# Makes each script a string for python.cpp, so that an installed ascrig needs no file for it.
foreach(name serve fused)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.py script)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name}.py)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.py.inc CONTENT "R\"py(@script@)py\"" @ONLY)
endforeach()
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/python.cpp PROPERTIES
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/embedded)

# The files share most of their templates, and so compile in half the time as one.
file(GLOB sweep_sources ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
set_source_files_properties(${sweep_sources} PROPERTIES UNITY_GROUP sweep)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/python.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(ascrig_jobs PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
