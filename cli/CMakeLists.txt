file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ascrig ${sources})
target_link_libraries(ascrig PRIVATE ascrig_jobs CLI11::CLI11)
target_include_directories(ascrig PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(ascrig PRIVATE ASCRIG_VERSION="${PROJECT_VERSION}")
ascrig_unite(ascrig)
# CLI11 takes far longer to optimise than it will ever run.
target_compile_options(ascrig PRIVATE -O0)
install(TARGETS ascrig RUNTIME DESTINATION bin)
