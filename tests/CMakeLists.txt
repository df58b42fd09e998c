add_subdirectory(unit)
add_subdirectory(probe)
add_subdirectory(workload)
add_subdirectory(stepping)
