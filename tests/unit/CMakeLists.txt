add_test_program(unit)
