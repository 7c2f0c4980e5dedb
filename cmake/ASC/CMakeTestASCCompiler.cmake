# The compiler ships with this package, so there is nothing to try out.
set(CMAKE_ASC_COMPILER_WORKS 1 CACHE INTERNAL "")
