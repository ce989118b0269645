.PHONY: test-deploy

TOOLS := .cache/deploy
CONDA_PACKAGES := kubernetes-helm=4 kubernetes-server=1.34 kubernetes-client=1.34 etcd=3 docker-compose=5 bubblewrap
# Lists of its own let apt fetch without root. Unpacked and not installed, Prometheus starts no system service.
APT := -o Dir::State::Lists=$(abspath $(TOOLS))/apt -o Dir::Cache=$(abspath $(TOOLS))/apt -o APT::Sandbox::User=root

test-deploy: install $(TOOLS)/.conda $(TOOLS)/.prometheus
	$(BIN)/pytest tests/deploy $(ARGS)

$(TOOLS)/.conda: mk/deploy.mk
	rm -rf $(TOOLS)/conda
	micromamba create --quiet --yes --prefix $(abspath $(TOOLS))/conda --override-channels --channel conda-forge $(CONDA_PACKAGES)
	@touch $@

$(TOOLS)/.prometheus: mk/deploy.mk
	mkdir -p $(TOOLS)/apt/partial
	apt-get $(APT) -qq update
	cd $(TOOLS)/apt && apt-get $(APT) -qq download prometheus prometheus-alertmanager $$(apt-cache $(APT) pkgnames promtool)
	for package in $(TOOLS)/apt/*.deb; do dpkg --extract $$package $(TOOLS)/prometheus; done
	rm -r $(TOOLS)/apt
	@touch $@
