# For find_package(surefoot). Defines surefoot::surefoot and surefoot::static, which bring jni.h.
include("${CMAKE_CURRENT_LIST_DIR}/surefoot-jni.cmake")
if(TARGET surefoot::jni)
  include("${CMAKE_CURRENT_LIST_DIR}/surefoot-targets.cmake")
else()
  set(surefoot_FOUND FALSE)
endif()
