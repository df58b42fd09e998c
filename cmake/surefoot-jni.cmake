# Defines surefoot::jni, or else says why not in surefoot_NOT_FOUND_MESSAGE. Our headers include
# <jni.h>, so both the build and the installed package use this. Nothing links against a JVM, so one
# binary serves every JDK. FindJNI would not look beside the javac on the PATH.
if(TARGET surefoot::jni)
  return()
endif()

block(PROPAGATE surefoot_NOT_FOUND_MESSAGE)
  find_program(surefoot_javac NAMES ${Java_JAVAC_EXECUTABLE} javac HINTS ${JAVA_HOME} ENV JAVA_HOME
               PATH_SUFFIXES bin NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  file(REAL_PATH "${surefoot_javac}" javac)
  cmake_path(SET beside_javac NORMALIZE "${javac}/../../include")
  find_path(SUREFOOT_JNI_FOLDER jni.h PATHS "${beside_javac}" DOC "The folder of a JDK's jni.h"
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(EXISTS "${SUREFOOT_JNI_FOLDER}/jni.h")
    add_library(surefoot::jni INTERFACE IMPORTED GLOBAL)
    target_include_directories(surefoot::jni INTERFACE "${SUREFOOT_JNI_FOLDER}"
                                                       "${SUREFOOT_JNI_FOLDER}/linux")
  else()
    set(surefoot_NOT_FOUND_MESSAGE
        "Surefoot needs a JDK's jni.h: set JAVA_HOME, or SUREFOOT_JNI_FOLDER to its folder")
  endif()
endblock()
