# A toolchain file for musl, with what `scripts/install musl` provides.
include(${CMAKE_CURRENT_LIST_DIR}/borrow.cmake)
string(REPLACE -gnu -musl musl /usr/lib/${triplet})
# These specs leave out the index of the unwind table, by which a walk finds a C frame's rule.
set(CMAKE_C_FLAGS_INIT "-specs=${musl}/musl-gcc.specs -Wl,--eh-frame-hdr")
set(CMAKE_ASM_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})

# The unit tests use Debian's cmocka and Zydis, which ask for glibc by name. They get musl.
file(GLOB glibc RELATIVE /lib/${triplet} /lib/${triplet}/libc.so.6 /lib/${triplet}/ld*.so.?)
foreach(name ${glibc})
  file(CREATE_LINK ${musl}/libc.so ${BORROWED}/lib/${name} SYMBOLIC)
endforeach()
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--allow-shlib-undefined,--export-dynamic)
