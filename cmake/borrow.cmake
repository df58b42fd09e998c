# For the toolchain files of other C libraries. Debian keeps its glibc among its other headers and
# libraries, so those that such a build needs get links in a folder of their own.
set(BORROWED ${CMAKE_BINARY_DIR}/borrowed CACHE PATH "")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES BORROWED)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${BORROWED}/include)
set(CMAKE_LIBRARY_PATH ${BORROWED}/lib)
cmake_host_system_information(RESULT cpu QUERY OS_PLATFORM)
string(REPLACE ppc powerpc triplet ${cpu}-linux-gnu)

function(borrow kind folder)
  file(MAKE_DIRECTORY ${BORROWED}/${kind})
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB paths ${ARGN})
  foreach(path ${paths})
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK ${path} ${BORROWED}/${kind}/${name} SYMBOLIC)
  endforeach()
endfunction()

borrow(include /usr/include linux asm-generic ${triplet}/asm libiberty zlib.h zconf.h pb*.h xxhash.h
       elfutils dwarf.h libelf.h gelf.h cmocka.h Zydis Zycore)
borrow(lib /usr/lib/${triplet} libiberty.a libz.a libprotobuf-nanopb.a libdw.a libelf.a liblzma.a
       libbz2.a libcmocka.so* libZydis.so*)
