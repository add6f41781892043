add_test_program(probe)
