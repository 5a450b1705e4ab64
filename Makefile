BUILD_PACKAGES := libsqlite3-dev libpq-dev libssl-dev libargon2-dev libyaml-dev zlib1g-dev pkg-config
REPACK = $(shell apt-cache depends postgresql 2>/dev/null | sed -nE 's/.*Depends: (postgresql-[0-9]+)$$/\1-repack/p')
RUBY_PACKAGES := ruby-lockbox ruby-activerecord ruby-sqlite3 ruby-pg
TEST_PACKAGES := $(RUBY_PACKAGES) sqlite3 postgresql pgbouncer python3-venv nodejs dbus-daemon dbus-bin gnome-keyring libsecret-tools libglib2.0-bin
# Named after the server that the `postgresql` package brings.
TEST_PACKAGES += $(REPACK) php-cli php-illuminate-encryption locales git curl zsh fish man-db mandoc bsdutils
BENCH_PACKAGES := postgresql $(REPACK) python3-venv time $(RUBY_PACKAGES)
SWIFT_FILES := Package.swift Sources Tests Fuzz bench/Library $(wildcard policies/apps/*.swift policies/apps/*/*.swift)
PYTHON_FILES := bench .ci clients/python Tests/Libraries scripts/reference.py
PYTHON_SOURCES := $(wildcard bench/*.py .ci/*.py) clients/python/src/migrator_fields
# Run-time exclusivity checks cost a twentieth of a batch. The tests, which run in debug, keep them.
RELEASE_FLAGS := -Xswiftc -enforce-exclusivity=unchecked
# On Linux the Swift runtime is linked in, so that the binary needs no toolchain. On macOS it is part of the system.
ifeq ($(shell uname -s),Linux)
LINK_FLAGS := --static-swift-stdlib --disable-local-rpath
endif
export MIGRATOR_OPENSSL := 1
BINARY := .build/release/migrator
PREFIX ?= /usr/local
SLOW_TESTS := \.($(shell paste -s -d "|" Tests/slow-tests.txt))
VENV := .build/venv
# SwiftPM locks this folder while the tests run, so a build beside them needs them elsewhere.
TEST_BUILD := .build
COVERAGE := .build/coverage
FUZZ := .build/fuzz
FUZZ_TARGETS := envelope library document snapshot export policy
FUZZ_SECONDS := 180

.PHONY: build install uninstall package test-install demo test test-tools test-full test-slow test-python
.PHONY: reference coverage bench fuzz lint format clean

# Leaves .build/release/migrator. BUILD_FLAGS go to `swift build`.
build:
	@scripts/install-packages $(BUILD_PACKAGES)
	swift build --configuration release $(RELEASE_FLAGS) $(LINK_FLAGS) $(BUILD_FLAGS)

# A binary that is up to date is taken as it was built, so `sudo make install` after `make` needs no Swift.
$(BINARY): Package.swift $(shell find Sources -type f)
	@$(MAKE) --no-print-directory build

# DESTDIR goes before PREFIX, to stage the files elsewhere. `make uninstall` takes the same two.
install: $(BINARY)
	DESTDIR="$(DESTDIR)" scripts/install "$(PREFIX)"

uninstall:
	DESTDIR="$(DESTDIR)" scripts/install --remove "$(PREFIX)"

# Leaves a .deb and a tarball in .build/package. DEBFULLNAME and DEBEMAIL name the maintainer.
package: $(BINARY)
	@scripts/install-packages dpkg-dev binutils
	@scripts/package

# Tries both packages and `make install` in a temporary folder, with the links of their manuals.
test-install: package
	@scripts/install-packages sqlite3
	@scripts/test-install

demo: build
	@scripts/install-packages sqlite3
	@scripts/demo

# The quick tests, with sampled faults. ARGS choose others, as in `make test ARGS="--filter FixtureTests"`.
test: test-tools
	MIGRATOR_TEST_PYTHON="$(CURDIR)/$(VENV)/bin/python" scripts/with-postgres \
	  swift test --scratch-path $(TEST_BUILD) $(or $(ARGS),--skip '$(SLOW_TESTS)')

test-tools:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) --silent $(VENV)/installed

# What `make test` leaves out: the slow tests, the dependent package, a fault at every step, and the Python client.
test-full: test-slow test-python

test-slow:
	MIGRATOR_TEST_FULL=1 $(MAKE) test ARGS="--filter '$(SLOW_TESTS)|FaultSweepTests'"

# The Python client, and the formats against their own libraries, with the debug binary unless PROGRAM names another.
test-python: test-tools
	$(if $(PROGRAM),,swift build --product migrator)
	MIGRATOR="$(CURDIR)/$(or $(PROGRAM),.build/debug/migrator)" scripts/with-postgres \
	  $(VENV)/bin/python -B -m pytest --quiet -p no:cacheprovider -c clients/python/pyproject.toml clients/python
	MIGRATOR="$(CURDIR)/$(or $(PROGRAM),.build/debug/migrator)" scripts/with-postgres \
	  $(VENV)/bin/python -B -m pytest --quiet -p no:cacheprovider Tests/Libraries

# Writes docs/reference.md, with the debug binary unless PROGRAM names another. A test fails while it is out of date.
reference:
	$(if $(PROGRAM),,swift build --product migrator)
	python3 -B scripts/reference.py "$(or $(PROGRAM),.build/debug/migrator)" >docs/reference.md.new || \
	  { rm -f docs/reference.md.new; exit 1; }
	mv docs/reference.md.new docs/reference.md

# Fails if FieldCrypto or MigrationEngine has under 90% of its lines run. Leaves .build/coverage/lcov.info.
coverage:
	rm -rf $(COVERAGE)/profiles
	MIGRATOR_TEST_FULL=1 MIGRATOR_TEST_PROFILES="$(CURDIR)/$(COVERAGE)/profiles" \
	  $(MAKE) test ARGS=--enable-code-coverage TEST_BUILD=$(COVERAGE)
	scripts/coverage $(COVERAGE)

# ARGS go to bench/bench.py, as in `make bench ARGS="--part peers --engine sqlite"`.
# The library is timed as a dependant builds it, without RELEASE_FLAGS.
bench: build
	@scripts/install-packages $(BENCH_PACKAGES)
	@$(MAKE) --silent $(VENV)/installed
	MIGRATOR_BENCH=1 swift build --configuration release --scratch-path .build/bench --product LibraryBench
	scripts/with-postgres $(VENV)/bin/python -B bench/bench.py $(ARGS)

# Tests open what migrator wrote with these independent libraries, and the linters need their types.
$(VENV)/installed: scripts/test-requirements.txt scripts/lint-requirements.txt clients/python/tests/requirements.txt
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check $(addprefix --requirement ,$^)
	touch $@

# Runs each of FUZZ_TARGETS for FUZZ_SECONDS. Corpora, and any input that fails, stay in .build/fuzz.
# To replay one: FUZZ_TARGET=policy .build/fuzz/debug/Fuzzer FILE. The system's C libraries are not instrumented.
# A debug build, for `@testable`, but optimized: without -O, one snapshot segment takes most of a second.
fuzz:
	@scripts/install-packages $(BUILD_PACKAGES)
	MIGRATOR_FUZZ=1 swift build --scratch-path $(FUZZ) --product Fuzzer \
	  -Xswiftc -O -Xswiftc -sanitize=fuzzer,address -Xswiftc -use-ld=lld
	for target in $(FUZZ_TARGETS); do \
	  mkdir -p $(FUZZ)/corpus/$$target && \
	  FUZZ_TARGET=$$target $(FUZZ)/debug/Fuzzer $(FUZZ)/corpus/$$target \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=10 -print_funcs=0 -artifact_prefix=$(FUZZ)/$$target- || exit; \
	done

lint:
	swift format lint --strict --recursive --parallel $(SWIFT_FILES)
	@scripts/install-packages python3-venv
	@$(MAKE) --silent $(VENV)/installed
	$(VENV)/bin/ruff check $(PYTHON_FILES)
	$(VENV)/bin/ruff format --check $(PYTHON_FILES)
	$(VENV)/bin/mypy --strict --cache-dir .build/mypy $(PYTHON_SOURCES)

format:
	swift format --in-place --recursive --parallel $(SWIFT_FILES)
	if [ -x $(VENV)/bin/ruff ]; then $(VENV)/bin/ruff format $(PYTHON_FILES); fi

clean:
	rm -rf .build
