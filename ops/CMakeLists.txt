# The operators are headers. Users add `-I <prefix>/share/ascrig/ops`, or copy the folder into their own project.
add_library(ascrig_ops INTERFACE)
target_include_directories(ascrig_ops INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
install(DIRECTORY broadcast DESTINATION share/ascrig/ops)
