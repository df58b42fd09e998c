file(GLOB sources CONFIGURE_DEPENDS surefoot/*.java)
file(GLOB cached_jmh $ENV{SUREFOOT_CACHE}/jmh/*jmh-core*/*.jar)
set(JMH_JAR ${cached_jmh} CACHE FILEPATH "jmh-core, against which surefoot.JmhProfiler is compiled")
set(contents ${CMAKE_CURRENT_BINARY_DIR}/contents)
set(services -C ${CMAKE_CURRENT_SOURCE_DIR} META-INF)
if(NOT JMH_JAR)
  message(WARNING "surefoot.jar will lack its JMH profiler: set JMH_JAR")
  list(FILTER sources EXCLUDE REGEX "/JmhProfiler[.]java$")
  set(services)
endif()

# The agent keeps its symbols, which name its frames in a profile.
set(jar ${PROJECT_BINARY_DIR}/lib/surefoot.jar)
set(platform ${contents}/surefoot/Linux-${CMAKE_SYSTEM_PROCESSOR})
add_custom_command(
  OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${contents}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${platform}
  COMMAND ${CMAKE_STRIP} --strip-debug $<TARGET_FILE:surefoot-agent> -o ${platform}/libsurefoot-agent.so
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -g -Xlint:-options,rawtypes,unchecked,deprecation
          $<$<BOOL:${SUREFOOT_WERROR}>:-Werror> -cp ${JMH_JAR}:${contents} -d ${contents} ${sources}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} --manifest ${CMAKE_CURRENT_SOURCE_DIR}/MANIFEST.MF
          -C ${contents} . ${services}
  DEPENDS surefoot-agent ${sources} MANIFEST.MF
  COMMENT "Building surefoot.jar" COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(surefoot-jar ALL DEPENDS ${jar})
