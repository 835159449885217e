PYTHON ?= python3
PEER_PYTHON ?= python3.12
BIN := .venv/bin

.PHONY: fixture harness-table run test test-full lint bench bench-peer bench-builder crashes soak docs pins

run: .venv/run-installed
	@sh scripts/install-system.sh bubblewrap || echo "Going on without a sandbox: agents will have no file or shell tools."
	@sh scripts/install-system.sh libgomp1 || echo "Going on without the built-in model."
	$(BIN)/greenroom serve $(ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	GREENROOM_HOME=.venv/lint-home $(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	@sh scripts/install-system.sh bubblewrap curl git openssl libatomic1 chromium
	$(BIN)/pytest -n 2 --dist loadfile

test-full: test
	@sh scripts/install-system.sh npm libgomp1 podman runc postgresql redis-server nginx systemd
	$(BIN)/pytest -n 2 --dist loadfile --on-postgres tests/authoring
	$(BIN)/pytest -n 2 --dist loadfile -m slow

bench: .venv/dev-installed
	@sh scripts/install-system.sh bubblewrap
	$(BIN)/python -m tests.benchmarks.run $(ARGS)

bench-peer: .venv/dev-installed .venv/peer/installed
	@sh scripts/install-system.sh bubblewrap iproute2 libatomic1 chromium
	$(BIN)/python -m tests.benchmarks.peer.run .venv/peer $(ARGS)

bench-builder: .venv/dev-installed
	@sh scripts/install-system.sh bubblewrap libgomp1
	$(BIN)/python -m tests.benchmarks.builder.run $(ARGS)

crashes: .venv/dev-installed
	@sh scripts/install-system.sh bubblewrap postgresql redis-server
	$(BIN)/python -m tests.crashes.run one-machine $(ARGS)
	$(BIN)/python -m tests.crashes.run cluster $(ARGS)

soak: .venv/dev-installed
	@sh scripts/install-system.sh bubblewrap postgresql redis-server
	$(BIN)/python -m tests.benchmarks.soak $(ARGS)

# Write this version's stored installation, which every later version has to open.
fixture: .venv/dev-installed
	$(BIN)/python -m tests.stored.make

docs: .venv/dev-installed
	$(BIN)/python scripts/write_reference.py

harness-table: .venv/dev-installed
	$(BIN)/python -m scripts.write_harness_table

# Rewrite constraints.txt from the newest versions that pyproject.toml allows.
pins: .venv/created
	$(BIN)/python -m venv --clear .venv/pins
	.venv/pins/bin/pip install -q '.[local,dev]'
	.venv/pins/bin/pip freeze --exclude greenroom > constraints.txt

.venv/created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Greenroom needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	@PYTHON=$(PYTHON) sh scripts/install-system.sh venv
	@echo "Creating a virtual environment in .venv"
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@touch $@

.venv/run-installed: .venv/created pyproject.toml constraints.txt
	@echo "Installing Greenroom and its packages into .venv"
	$(BIN)/pip install -q -c constraints.txt -e '.[local]'
	@touch $@

.venv/dev-installed: .venv/created pyproject.toml constraints.txt
	@echo "Installing Greenroom, its packages and its test tools into .venv"
	$(BIN)/pip install -q -c constraints.txt -e '.[local,dev]'
	@touch $@ .venv/run-installed

.venv/peer/installed:
	@$(PEER_PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 12))' || { echo "Omnigent needs Python 3.12. Try: make bench-peer PEER_PYTHON=/path/to/python3.12"; exit 1; }
	@echo "Installing Omnigent into .venv/peer"
	$(PEER_PYTHON) -m venv --clear .venv/peer
	.venv/peer/bin/pip install -q omnigent==0.19.1
	@touch $@
