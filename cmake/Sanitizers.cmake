# Builds with a sanitizer. scripts/sanitize runs the tests on such a build.
set(ASCRIG_SANITIZE "" CACHE STRING "address (which includes undefined behaviour and leaks), thread, or nothing")

# Optimising instrumented code takes longer than most of it will run. These folders are where the tests spend their time.
function(ascrig_unoptimise_the_rest)
    set(busy support chip isa cost tensor exec machine registers check driver fuse)
    list(TRANSFORM busy PREPEND ascrig_)
    foreach(folder src src/mpi src/operators)
        get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
        list(REMOVE_ITEM targets ${busy})
        foreach(target ${targets})
            set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS -O0)
        endforeach()
    endforeach()
endfunction()

# With these options for every target but the named ones, and Python's module: it would need a sanitized interpreter.
function(ascrig_instrument options)
    set(name $<TARGET_PROPERTY:NAME>)
    set(python _core nanobind-static)
    add_compile_options("$<$<NOT:$<IN_LIST:${name},${python};${ARGN}>>:${options}>")
    add_link_options("$<$<NOT:$<IN_LIST:${name},${python}>>:SHELL:${ASCRIG_SANITIZER_FLAG} ${ASCRIG_SANITIZER_LINK_FLAGS}>")
endfunction()

if(NOT ASCRIG_SANITIZE)
    return()
endif()

# By default clang puts its library into programs alone, and a kernel's shared object may leave no symbol undefined.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(ASCRIG_SANITIZER_LINK_FLAGS "-shared-libsan -Wl,-rpath,${runtime}")
    set(quiet -Qunused-arguments)
endif()

if(ASCRIG_SANITIZE STREQUAL "address")
    # g++ leaves the last out of `undefined`.
    set(ASCRIG_SANITIZER_FLAG -fsanitize=address,undefined,float-cast-overflow)
    # g++'s shared libubsan ignores log_path: libasan takes the call that would set it. A private copy keeps that call.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        set(ASCRIG_SANITIZER_LINK_FLAGS "-static-libubsan -Wl,--exclude-libs,libubsan.a")
    endif()
    # An index beyond a vector's size, but within its capacity, is invisible to AddressSanitizer.
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    ascrig_instrument(${ASCRIG_SANITIZER_FLAG})
elseif(ASCRIG_SANITIZE STREQUAL "thread")
    set(ASCRIG_SANITIZER_FLAG -fsanitize=thread)
    # The loops over a kernel's memories stay as they are: races there are the kernel's, and a polled flag is one.
    set(uninstrumented ascrig_exec ascrig_registers)
    # g++ warns at each fence that ThreadSanitizer does not see it.
    set(flags ${ASCRIG_SANITIZER_FLAG} $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    # clang's shared library would be called by libstdc++ before it is set up. Any instrumented object sets it up,
    # even an empty one, and this one is started first.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        set(starter ${PROJECT_BINARY_DIR}/libstart_tsan.so)
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -fsanitize=thread -shared-libsan -shared -Wl,-rpath,${runtime}
            -Wl,-z,initfirst -x c++ /dev/null -o ${starter} COMMAND_ERROR_IS_FATAL ANY)
        string(APPEND ASCRIG_SANITIZER_LINK_FLAGS " -Wl,--push-state,--no-as-needed,${starter},--pop-state")
    endif()
    ascrig_instrument("${flags}" ${uninstrumented})
else()
    message(FATAL_ERROR "ASCRIG_SANITIZE is '${ASCRIG_SANITIZE}': it must be address, thread or empty")
endif()
# Release would raise some folders to -O3.
set(CMAKE_BUILD_TYPE Sanitize)
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1")
cmake_language(DEFER CALL ascrig_unoptimise_the_rest)

# scripts/sanitize puts these on the PATH.
function(ascrig_stand_in name command)
    file(WRITE ${PROJECT_BINARY_DIR}/stand-ins/${name} "#!/bin/sh\n${command} \"$@\"\n")
    file(CHMOD ${PROJECT_BINARY_DIR}/stand-ins/${name} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

# Some tests link libascrig with the host's own compilers.
string(REPLACE "clang++" clang c_compiler ${CMAKE_CXX_COMPILER})
string(REPLACE "g++" gcc c_compiler ${c_compiler})
set(flags "${ASCRIG_SANITIZER_FLAG} ${ASCRIG_SANITIZER_LINK_FLAGS} ${quiet}")
ascrig_stand_in(c++ "exec '${CMAKE_CXX_COMPILER}' ${flags}")
ascrig_stand_in(cc "exec '${c_compiler}' ${flags}")
# Open MPI leaks, from modules that it unloads before they could be named in a suppression, and takes its own
# locks in both orders.
find_program(ASCRIG_MPIRUN mpirun)
if(ASCRIG_MPIRUN)
    ascrig_stand_in(mpirun
        "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 TSAN_OPTIONS=$TSAN_OPTIONS:detect_deadlocks=0 exec '${ASCRIG_MPIRUN}'")
endif()
