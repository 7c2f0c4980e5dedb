# The Python package. Its module only moves tensors: kernels run in a worker process, which is the command `ascrig`.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
    find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
    if(SKBUILD)
        message(FATAL_ERROR "The Python package needs nanobind and Python's headers (python3-dev).")
    endif()
    message(STATUS "The Python package is left out: it needs nanobind and Python's headers.")
    return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/ascrig)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS core/arena.cpp core/module.cpp core/strided.cpp)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "")

# With this folder of the build on PYTHONPATH, an edit to the package needs no rebuild.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ascrig
    ascrig/*.py ascrig/*.pyi ascrig/py.typed)
foreach(file ${files})
    get_filename_component(folder ${file} DIRECTORY)
    file(MAKE_DIRECTORY ${package}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ascrig/${file} ${package}/${file} SYMBOLIC)
    install(FILES ascrig/${file} DESTINATION ${ASCRIG_PYTHON_DESTINATION}/ascrig/${folder} COMPONENT python)
endforeach()
install(TARGETS _core LIBRARY DESTINATION ${ASCRIG_PYTHON_DESTINATION}/ascrig COMPONENT python)
