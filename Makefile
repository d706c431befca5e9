# Every target builds the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests that start Salt's programs mostly wait, so more workers than cores pay off.
JOBS ?= 4
# Or every salt-call would compile the extension again.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/pytest -q -n $(JOBS) --dist worksteal
# Salt's dependency timelib is built from C, which takes over a minute when optimised.
INSTALL = CFLAGS=-O0 $(BIN)/uv pip install --quiet --python $(@D)
OLDER := $(VENV)/salt-3006/.ready $(VENV)/salt-3007/.ready
DEBS := cloud-init python3-configobj python3-six openssh-server libwrap0 libnss-wrapper
FLOOR := $(shell sed -n 's/^ *boto3>=//p' setup.cfg)

.PHONY: demo test sweeps test-all older smoke moto live boot lint docs torture bench installs clean

$(VENV)/.ready: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(INSTALL) 'salt>=3008' -e '.[sandbox,test,lint]'
	touch $@

# The oldest Salt also gets the oldest boto3.
$(VENV)/salt-3006/.ready: PINS := boto3==$(FLOOR) botocore==$(FLOOR)
$(VENV)/salt-%/.ready: $(VENV)/.ready
	$(PYTHON) -m venv --without-pip $(@D)
	$(INSTALL) 'salt==$*.*' $(PINS) -e .
	touch $@

# The other owners of old names, each in a folder that a test can add to the path.
$(VENV)/others/.ready: $(VENV)/.ready
	for each in boto saltext.boto3; do \
		$(BIN)/uv pip install --quiet --python $(VENV) --no-deps --target $(@D)/$$each $$each || exit; done
	touch $@

$(VENV)/ministack/.ready: $(VENV)/.ready
	$(PYTHON) -m venv --without-pip $(@D)
	$(INSTALL) ministack
	touch $@

# cloud-init and sshd, unpacked and not installed. Without apt-get, their tests are skipped.
$(VENV)/debian/.ready:
	mkdir -p $(@D)
	if command -v apt-get; then cd $(@D) && apt-get download $(DEBS) && \
		for each in *.deb; do dpkg -x $$each . || exit; done; fi
	touch $@

demo: $(VENV)/.ready
	$(BIN)/python -m tools.demo

test: $(VENV)/.ready
	$(PYTEST) -m 'not slow and not sweep' --ignore tests/smoke

sweeps: $(VENV)/.ready
	$(PYTEST) -rs -m 'sweep and not slow'

test-all: $(VENV)/.ready $(VENV)/ministack/.ready $(VENV)/debian/.ready smoke
	DEBIAN_PACKAGES=$(abspath $(VENV)/debian) \
	MINISTACK=$(abspath $(VENV)/ministack/bin/ministack) $(PYTEST)

older: $(VENV)/others/.ready $(OLDER)

smoke: older
	$(PYTEST) -m 'not slow' tests/smoke
	for each in $(abspath $(dir $(OLDER))); do \
		SMOKE_OTHERS=$(abspath $(VENV)/others) SMOKE_BIN=$$each/bin $(PYTEST) tests/smoke || exit; done

moto: $(VENV)/.ready
	$(BIN)/pytest -q -rs -n 2 tests/kinds/test_moto.py

live: $(VENV)/.ready
	@$(BIN)/python -m tests.kinds.live $(ARGS)

# Needs root, debootstrap, qemu-system-x86 and socat. The image is built once.
BOOT_IMAGE ?= $(VENV)/boot
boot: $(VENV)/.ready
	CFLAGS=-O0 $(BIN)/python tests/minions/real/image.py $(BOOT_IMAGE)
	BOOT_IMAGE=$(abspath $(BOOT_IMAGE))/disk $(BIN)/pytest -q tests/minions/real $(ARGS)

lint: $(VENV)/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/.ready
	$(BIN)/python -m tools.reference

torture: $(VENV)/.ready
	$(BIN)/python -m tests.torture $(ARGS)

bench: $(VENV)/.ready
	$(BIN)/python -m benchmarks $(ARGS)

installs: $(VENV)/.ready
	$(BIN)/python -m tools.installs $(ARGS)

clean:
	rm -rf $(VENV) build *.egg-info .mypy_cache .pytest_cache .ruff_cache .hypothesis
