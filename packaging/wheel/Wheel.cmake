# The last step of a wheel's install: it turns the tree of ASCRIG_BUILD, by then in the prefix, into site-packages.
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [==[${Python_EXECUTABLE}]==] -B
    [==[${CMAKE_CURRENT_LIST_DIR}/lay_out.py]==] [==[${ASCRIG_BUILD}]==] \"\${CMAKE_INSTALL_PREFIX}\")")
install(FILES ${CMAKE_CURRENT_LIST_DIR}/ascrig_native/__init__.py DESTINATION ascrig_native)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake DESTINATION "${SKBUILD_DATA_DIR}/share/cmake/ASC")
