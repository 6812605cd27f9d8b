# What `make install` lays out. The scripts find the program from their own place, so the tree can be moved.

# Libraries from modules or conda are then found with no environment, as they are from the build folder.
set_target_properties(hydro PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS hydro RUNTIME DESTINATION bin)

install(DIRECTORY Input docs DESTINATION share/hydro)
install(FILES README.md README.first CHANGELOG.md DESTINATION share/hydro)
install(DIRECTORY scripts DESTINATION share/hydro USE_SOURCE_PERMISSIONS
        REGEX "/scripts/(bootstrap|figures|kernel-budget|lint|machine_code|measure|packaging)$" EXCLUDE PATTERN __pycache__ EXCLUDE)
foreach(script campaign long-run)
  file(CREATE_LINK ../share/hydro/scripts/${script} ${PROJECT_BINARY_DIR}/hydro-${script} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/hydro-${script} DESTINATION bin)
endforeach()

install(FILES scripts/packaging/completion.bash DESTINATION share/bash-completion/completions RENAME hydro)
install(CODE "execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/scripts/packaging/man-page]] [[$<TARGET_FILE:hydro>]]
                              OUTPUT_FILE [[${PROJECT_BINARY_DIR}/hydro.1]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/hydro.1 DESTINATION share/man/man1)
