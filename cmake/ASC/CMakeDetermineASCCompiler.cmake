# Run once for a build folder, when a project first enables ASC.

if(NOT CMAKE_ASC_COMPILER)
    set(CMAKE_ASC_COMPILER "${ASCRIG_TOOLKIT}/bin/bisheng" CACHE FILEPATH "The Ascend C compiler" FORCE)
endif()
find_program(CMAKE_AR ar REQUIRED)
find_program(CMAKE_RANLIB ranlib REQUIRED)
mark_as_advanced(CMAKE_ASC_COMPILER CMAKE_AR CMAKE_RANLIB)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
    set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()

configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
    "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
