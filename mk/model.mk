.PHONY: model

model: install
	$(BIN)/python -m pip install --quiet --no-build-isolation --constraint $(LOCK) --editable '.[model]'
	$(BIN)/python -m hanenc_core.builder
