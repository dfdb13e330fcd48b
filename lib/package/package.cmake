install(TARGETS cgdiff cgdiff_shared cgdiff_static)
install(FILES lib/include/cgdiff.h TYPE INCLUDE)
