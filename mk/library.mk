.PHONY: bench bench-library model

LIBRARY_PEERS := .cache/library-peers

bench: bench-library bench-commands bench-service  ## Every benchmark

bench-library: install $(LIBRARY_PEERS)/.installed  ## The library beside its peers; ARGS=--help for options
	PYTHONPATH=$(LIBRARY_PEERS) $(BIN)/python -m benchmarks.library $(ARGS)

$(LIBRARY_PEERS)/.installed: benchmarks/library/requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --upgrade --target $(LIBRARY_PEERS) --requirement $<
	@touch $@

model: install  ## Rebuild the stock model from its pinned inputs; needs Debian 12's package lists
	$(BIN)/python -m pip install --quiet --no-build-isolation --constraint $(LOCK) --editable '.[model]'
	$(BIN)/python -m hanenc_core.builder
