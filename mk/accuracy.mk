.PHONY: accuracy accuracy-peers

accuracy: install
	$(BIN)/python -m benchmarks.accuracy $(ARGS)

# Make may read this file before the one that sets LIBRARY_PEERS, so the recipe asks for the peers.
accuracy-peers: install
	$(MAKE) --no-print-directory $(LIBRARY_PEERS)/.installed
	PYTHONPATH=$(LIBRARY_PEERS) $(BIN)/python -m benchmarks.accuracy --peers $(ARGS)
