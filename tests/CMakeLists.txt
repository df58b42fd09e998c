add_subdirectory(unit)
add_subdirectory(workload)
add_subdirectory(stepping)
