# A short front to CMake. Each target installs what it lacks; see docs/development.md.
#   CMAKE_FLAGS  goes to CMake, which remembers it:    make CMAKE_FLAGS=-DSUREFOOT_WERROR=ON
#   ARGS         goes to pytest, bench, soak or fuzz:  make test ARGS='-k jdk21'
#   SUITE        chooses what bench runs:              make bench SUITE=production
#   CPU          builds for aarch64 or ppc64le, into build/CPU:  make dev CPU=aarch64
#   PART         chooses what test-cross runs:         make test-cross PART=short
#   PREFIX, DESTDIR  say where install puts things:    make install PREFIX=/opt/surefoot

export SUREFOOT_CPU := $(CPU)
export SUREFOOT_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/surefoot
PYTHON := PYTHONPATH=scripts "$(SUREFOOT_CACHE)/venv/bin/python"
JDKS := jdk8 jdk11 jdk17 jdk21 jdk25
CPUS := $(or $(CPU),aarch64 ppc64le)
PART := all
PREFIX ?= /usr/local
SUITE := bench $(if $(ARGS),,commands production recordings incidents virtual events top viewer diff)
MAKEFLAGS += --no-print-directory

# The lock lets .ci/run make two targets at once.
CMAKE := flock Makefile cmake

# These take a folder under build/. CMake warns of a toolchain that is given again as an option.
CONFIGURE_IN = $(if $(2),CMAKE_TOOLCHAIN_FILE=cmake/$(2).cmake )$(CMAKE) -S . -B build/$(1) --log-level=WARNING
BUILD_IN = $(CMAKE) --build build/$(1) --parallel $(shell nproc)
CONFIGURE = $(call CONFIGURE_IN,$(CPU),$(if $(CPU),cross))
BUILD = $(call BUILD_IN,$(CPU))

.PHONY: all install package dev configured fuzzers demo test test-long test-musl test-cross
.PHONY: cross-built emulated lint bench soak soak-parts fuzz clean

all:
	@scripts/install build $(CPU)
	$(CONFIGURE) $(CMAKE_FLAGS)
	$(BUILD)

# CMake reads DESTDIR itself.
install: all
	$(CMAKE) --install build/$(CPU) --prefix "$(PREFIX)"

package:
	$(if $(CPU),$(error make package builds only for this machine's own CPU))
	@scripts/install build package
	$(call CONFIGURE_IN,package,glibc-2.17) -DCMAKE_INSTALL_LIBDIR=lib $(CMAKE_FLAGS)
	$(call BUILD_IN,package) --target package

# The product, and the C parts of the tests and the benchmark.
dev: configured
	$(BUILD)

configured:
	@scripts/install build dev python $(CPU)
	$(CONFIGURE) -DSUREFOOT_DEV=ON $(CMAKE_FLAGS)

fuzzers: dev
	@scripts/install fuzz
	$(BUILD) --target fuzzers

demo: all
	@scripts/install python
	$(PYTHON) scripts/demo.py

test: MARKED := not soak
test-long: MARKED := soak
test test-long: fuzzers package
	@scripts/install $(JDKS) chromium async-profiler jfr-parsers jmh-runner spin package-tests
	ctest --test-dir build --output-on-failure
	$(PYTHON) -m pytest --numprocesses 2 --dist worksteal -m '$(MARKED)' $(ARGS)

test-musl:
	@scripts/install build dev musl
	$(call CONFIGURE_IN,musl,musl) -DSUREFOOT_DEV=ON $(CMAKE_FLAGS)
	$(call BUILD_IN,musl) --target surefoot-safety surefoot-agent-safety unit-tests
	ctest --test-dir build/musl --output-on-failure

cross-built:
	for cpu in $(CPUS); do $(MAKE) dev CPU=$$cpu || exit; done

test-cross:
	for cpu in $(CPUS); do $(MAKE) emulated CPU=$$cpu || exit; done

# This machine's own JDKs compile the tests' Java, and judge their recordings.
emulated: dev
	@scripts/install $(JDKS) $(addprefix $(CPU)-,$(if $(filter short,$(PART)),jdk17,$(JDKS)))
	ctest --test-dir build/$(CPU) --output-on-failure
	$(PYTHON) -m pytest --numprocesses 2 --dist worksteal @tests/cross/$(PART).txt $(ARGS)

lint: dev
	@scripts/install lint fuzz
	for cpu in $(CPUS); do $(MAKE) configured CPU=$$cpu || exit; done
	scripts/lint

bench: dev
	@scripts/install jdk8 chromium async-profiler programs jfr-parsers
	for suite in $(SUITE); do $(PYTHON) bench/$$suite.py $(ARGS) || exit; done

# A run this long goes on after a part has failed.
soak: dev
	$(MAKE) --keep-going $(if $(ARGS),,lint fuzz test-long) soak-parts

soak-parts:
	@scripts/install jdk8 async-profiler programs
	$(PYTHON) bench/soak.py $(ARGS)

fuzz: fuzzers
	$(PYTHON) tests/fuzz/fuzzing.py $(ARGS)

clean:
	rm -rf build
