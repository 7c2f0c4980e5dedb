# A toolchain file for Debian's AArch64 cross compiler. The libraries are the arm64 packages that scripts/test-aarch64
# unpacks into the build folder, and the tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(ASCRIG_GCC aarch64-linux-gnu-gcc CACHE FILEPATH "The GCC whose libbacktrace is linked")

# GCC's own folder holds libbacktrace.
set(CMAKE_FIND_ROOT_PATH ${CMAKE_BINARY_DIR}/sysroot /usr/lib/gcc-cross/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# As distributions build their packages: return addresses are signed where the processor can.
set(CMAKE_CXX_FLAGS_INIT "-mbranch-protection=standard -Wno-psabi")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
