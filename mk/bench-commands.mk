.PHONY: bench-commands

bench-commands: install  ## Time each command on small and large input; ARGS=--help for options
	$(BIN)/python -m benchmarks.commands $(ARGS)
