.PHONY: model

model: install  ## Rebuild the stock model from its pinned inputs; needs PyPI, Hugging Face and Debian 12's package lists
	$(BIN)/python -m pip install --quiet --no-build-isolation --constraint $(LOCK) --editable '.[model]'
	$(BIN)/python -m hanenc_core.builder
