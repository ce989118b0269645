.PHONY: bench-service

# The frameworks pin other versions of the Kafka clients, so they get an environment of their own.
PEERS := .cache/service-peers

bench-service: install $(PEERS)/.installed  ## The service beside its peers, on Apache Kafka; ARGS=--help for options
	$(BIN)/python -m benchmarks.service --peers-python $(PEERS)/bin/python $(ARGS)

$(PEERS)/.installed: benchmarks/service/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement $<
	@touch $@
