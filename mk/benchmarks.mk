.PHONY: bench bench-library bench-slowest bench-formats bench-commands bench-service

bench: bench-library bench-slowest bench-formats bench-commands bench-service

bench-slowest: install
	$(BIN)/python -m benchmarks.slowest $(ARGS)

bench-formats: install
	$(BIN)/python -m benchmarks.formats

bench-commands: install
	$(BIN)/python -m benchmarks.commands $(ARGS)

# The frameworks pin other versions of the Kafka clients, so they get an environment of their own.
PEERS := .cache/service-peers

bench-service: install $(PEERS)/.installed
	$(BIN)/python -m benchmarks.service --peers-python $(PEERS)/bin/python $(ARGS)

$(PEERS)/.installed: benchmarks/service/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement $<
	@touch $@

LIBRARY_PEERS := .cache/library-peers

bench-library: install $(LIBRARY_PEERS)/.installed
	PYTHONPATH=$(LIBRARY_PEERS) $(BIN)/python -m benchmarks.library $(ARGS)

$(LIBRARY_PEERS)/.installed: benchmarks/library/requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --upgrade --target $(LIBRARY_PEERS) --requirement $<
	@touch $@
