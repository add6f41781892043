# Usage: cmake -DPROGRAM=FILE -P set_run_path.cmake
file(RPATH_SET FILE ${PROGRAM} NEW_RPATH $ORIGIN/../lib/sandboxd)
