# Usage: cmake -DFILE=FILE -DRUN_PATH=PATH -P set_run_path.cmake
file(RPATH_SET FILE ${FILE} NEW_RPATH ${RUN_PATH})
