# A toolchain file for the packages, with what `scripts/install package` provides. Debian's static
# libraries use nothing that glibc 2.17 lacks, or the link would fail.
include(${CMAKE_CURRENT_LIST_DIR}/borrow.cmake)
set(OLD_GLIBC $ENV{SUREFOOT_CACHE}/glibc-2.17/${cpu}-conda-linux-gnu/sysroot CACHE PATH "")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES OLD_GLIBC)
set(CMAKE_SYSROOT ${OLD_GLIBC})
