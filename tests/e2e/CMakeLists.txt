add_test_program(e2e)
add_dependencies(e2e_tests programs)
