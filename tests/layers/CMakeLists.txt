gcnspv_add_command_test(layers test_layers.py)
