# A short front to CMake. Each target installs what it lacks; see docs/development.md.
#   CMAKE_FLAGS  goes to CMake, which remembers it:  make CMAKE_FLAGS=-DSUREFOOT_WERROR=ON
#   ARGS         goes to pytest, bench or soak:      make test ARGS='-k jdk21'

export SUREFOOT_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/surefoot
PYTHON := PYTHONPATH=scripts "$(SUREFOOT_CACHE)/venv/bin/python"
JDKS := jdk8 jdk11 jdk17 jdk21 jdk25
MAKEFLAGS += --no-print-directory

define build
cmake -S . -B build --log-level=WARNING $(1) $(CMAKE_FLAGS)
cmake --build build --parallel $(shell nproc)
endef

.PHONY: all dev demo test lint bench soak clean

all:
	@scripts/install build
	$(call build)

# The product, and the C parts of the tests and the benchmark.
dev:
	@scripts/install build dev python
	$(call build,-DSUREFOOT_DEV=ON)

demo: all
	@scripts/install python
	$(PYTHON) scripts/demo.py

test: dev
	@scripts/install $(JDKS) async-profiler
	ctest --test-dir build --output-on-failure
	$(PYTHON) -m pytest $(ARGS)

lint: dev
	@scripts/install lint
	scripts/lint

bench: dev
	@scripts/install jdk8 async-profiler programs
	$(PYTHON) bench/bench.py $(ARGS)

soak: dev
	@scripts/install jdk8 async-profiler programs
	$(PYTHON) bench/soak.py $(ARGS)

clean:
	rm -rf build
