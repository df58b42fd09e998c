# Each NAME_fuzzer.c is one libFuzzer program. They need Clang, whatever builds the rest, and only
# the target `fuzzers` builds them.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB readers CONFIGURE_DEPENDS ${src}/safe/*.c ${src}/hotspot/*.c ${src}/native/*.c
     ${src}/arch/*.c ${src}/arch/${CMAKE_SYSTEM_PROCESSOR}/*.[cS])
file(GLOB recording_readers CONFIGURE_DEPENDS ${src}/jfr/*.c ${src}/report/*.c
     ${src}/common/events.c)
list(FILTER recording_readers EXCLUDE REGEX "/(write[a-z_]*|output)\\.c$")
file(GLOB drivers CONFIGURE_DEPENDS *_fuzzer.c)

# For clang-tidy, and as the one source of the include path.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL memory.c ${drivers})
target_link_libraries(fuzz_sources PRIVATE surefoot_walker surefoot_internals)
target_compile_options(fuzz_sources PRIVATE -UNDEBUG)
set(includes -I$<JOIN:$<TARGET_PROPERTY:fuzz_sources,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>)

# With no inlining, coverage is reported for each function of the source.
set(clang clang-22 -O1 -fno-inline -gdwarf-4 -fno-strict-aliasing -fsanitize=fuzzer,address,undefined
          -fno-sanitize-recover=all)

foreach(source ${readers} ${recording_readers} ${drivers} ${CMAKE_CURRENT_SOURCE_DIR}/memory.c)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${path} name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${name}.d COMMAND_EXPAND_LISTS
                     COMMAND ${clang} -D_GNU_SOURCE -DHAVE_DECL_BASENAME=1 "${includes}" -MD
                             -c ${source} -o ${object}
                     VERBATIM)
  if(source IN_LIST recording_readers)
    list(APPEND recording_objects ${object})
  elseif(NOT source IN_LIST drivers)
    list(APPEND shared_objects ${object})
  endif()
endforeach()

foreach(driver ${drivers})
  get_filename_component(name ${driver} NAME_WE)
  set(objects ${CMAKE_CURRENT_BINARY_DIR}/tests_fuzz_${name}_c.o)
  if(name STREQUAL jfr_fuzzer)
    list(APPEND objects ${recording_objects} ${LIBIBERTY} ${NANOPB} ${ZLIB})
  else()
    list(APPEND objects ${shared_objects})
  endif()
  # Where the kernel randomises many address bits, it can put a PIE on top of ASan's heap.
  add_custom_command(OUTPUT ${name} DEPENDS ${objects} VERBATIM
                     COMMAND ${clang} -no-pie -Wl,--wrap=sf_guarded_load ${objects} -o ${name})
  list(APPEND programs ${name})
endforeach()
add_custom_target(fuzzers DEPENDS ${programs})
