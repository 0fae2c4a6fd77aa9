# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS xlmason)
install(TARGETS library EXPORT xlmason)
install(FILES include/xlmason.h DESTINATION include)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/xlmason)
install(EXPORT xlmason NAMESPACE xlmason:: FILE xlmasonConfig.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(xlmasonConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/xlmasonConfigVersion.cmake DESTINATION ${cmake_folder})

file(RELATIVE_PATH pkgconfig_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/xlmason.pc.in xlmason.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/xlmason.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program writes these itself, from its table of commands.
function(install_help topic folder name)
  add_custom_command(OUTPUT help/${topic}.txt
    COMMAND ${CMAKE_COMMAND} -E make_directory help
    COMMAND xlmason help ${topic} > help/${topic}.txt DEPENDS xlmason)
  add_custom_target(help_${topic} ALL DEPENDS help/${topic}.txt)
  install(FILES ${PROJECT_BINARY_DIR}/help/${topic}.txt DESTINATION ${folder} RENAME ${name})
endfunction()
install_help(man ${CMAKE_INSTALL_MANDIR}/man1 xlmason.1)
install_help(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions xlmason)
install_help(zsh ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _xlmason)

install(FILES cmake/xlmason.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES page/icon.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps
  RENAME xlmason.svg)

install(FILES SKILL.md DESTINATION ${CMAKE_INSTALL_DATADIR}/xlmason)
install(DIRECTORY examples prompts themes DESTINATION ${CMAKE_INSTALL_DATADIR}/xlmason)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The xlmason maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# dpkg-shlibdeps cannot see the libraries that are opened on first use.
string(REGEX MATCH "^[0-9]+" icu_major "${LOADED_icu-i18n_VERSION}")
# Later systems have them under later numbers, which the program looks for too.
math(EXPR icu_newest "${icu_major} + 16")
foreach(version RANGE ${icu_major} ${icu_newest})
  list(APPEND icu_packages libicu${version})
endforeach()
list(JOIN icu_packages " | " any_icu)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 | libcurl4t64, libpangocairo-1.0-0, ${any_icu}, libxml2 | libxml2-16, libgdk-pixbuf-2.0-0, libmicrohttpd12 | libmicrohttpd12t64, libgsf-1-114, libssl3 | libssl3t64")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, xdg-utils, fonts-crosextra-carlito, fonts-liberation2")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libreoffice-calc, fonts-noto-core, fonts-noto-cjk")
include(CPack)
