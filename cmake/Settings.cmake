# Compiler settings and the shape of the build tree, which mirrors an installed one.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Only a wheel has bundled libraries.
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/bundled")

# Call sites are found by walking frame pointers, through the library's frames too.
add_compile_options(-Wall -Wextra -fno-omit-frame-pointer -fno-strict-aliasing -ffp-contract=off)
if(ASCRIG_WERROR)
    add_compile_options(-Werror)
endif()

# What code that holds kernels needs, so that each call keeps a return address and a line of its own.
set(ASCRIG_KERNEL_FLAGS -g1 -fno-optimize-sibling-calls)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND ASCRIG_KERNEL_FLAGS -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf)
else()
    # libbacktrace cannot read all of clang's DWARF 5.
    list(APPEND ASCRIG_KERNEL_FLAGS -fdebug-default-version=4)
endif()
