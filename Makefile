DEBUG_BIN := target/debug/chatbot-tester
RELEASE_BIN := target/release/chatbot-tester
# A contenteditable on a socket, a shadow root with a stream, and sign-in with consent.
CI_WIDGETS := chatscope deep-chat plain-form
CI_SEEDS := 1-8
# Browser tests mostly wait, so more run at once than there are cores.
TEST_THREADS ?= 6
LINTERS := target/linters/bin/ruff target/actionlint/bin/actionlint target/cargo-deny/bin/cargo-deny
ROWS ?= $(wildcard tests/data/*.jsonl) tests/data/languages/held-out.jsonl

.PHONY: demo tools test test-fast lint zoo zoo-generated zoo-hundred fuzz test-install bench bench-scaling bench-sources bench-changes bench-audit bench-limits bench-judges test-llama bench-harness bench-mcp bench-server bench-workers browser node model python-apps services

demo: browser
	cargo run --locked -- demo

# All that `lint` and `test` fetch.
tools: browser node node_modules python-apps services $(LINTERS)
	scripts/install.sh shellcheck shellcheck
	zoo/zoo setup $(CI_WIDGETS)

test: browser node node_modules model python-apps services
	scripts/install.sh git git
	cargo test --locked -- --test-threads $(TEST_THREADS)
	scripts/test-other-chromium.sh
	zoo/zoo score --bin $(DEBUG_BIN) --auto $(CI_WIDGETS)
	zoo/zoo generated --bin $(DEBUG_BIN) $(CI_SEEDS)

test-fast:
	cargo test --locked --bin chatbot-tester

lint: node node_modules $(LINTERS)
	scripts/install.sh shellcheck shellcheck
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	target/cargo-deny/bin/cargo-deny --locked --log-level error check licenses sources
	npx prettier --check 'src/**/*.{js,cjs,css,json}' 'tests/**/*.{js,mjs}' zoo/generator zoo/lib action.yml compose.yaml examples '**/.claude-plugin/*'
	npx eslint --max-warnings 0 .
	npx tsc -p src/widget/page
	npx tsc -p src/widget/timers
	npx tsc -p src/site/crawl
	npx tsc -p src/demo
	npx tsc -p src/harness/xopat
	npx tsc -p src/harness/script
	npx tsc -p src/harness/server
	npx tsc -p src/harness/tools
	npx tsc -p src/harness/panel/page
	npx tsc -p examples/tea-shop
	shellcheck .ci/run scripts/*.sh action/*.sh zoo/zoo
	scripts/lint-workflows.sh
	target/linters/bin/ruff check --no-cache zoo benchmarks scripts
	target/linters/bin/mypy --strict --ignore-missing-imports --cache-dir target/mypy benchmarks scripts

zoo: browser node
	cargo build --locked --release
	zoo/zoo score --bin $(RELEASE_BIN)
	zoo/zoo score --bin $(RELEASE_BIN) --auto
	for persona in wrong amnesiac leaky slow silent stuck; do \
		zoo/zoo score --bin $(RELEASE_BIN) --persona $$persona $(CI_WIDGETS) || exit; \
	done

zoo-generated: browser node
	cargo build --locked --release
	zoo/zoo generated --bin $(RELEASE_BIN) 1-200

bench: browser node
	cargo build --locked --release
	zoo/zoo bench --bin $(RELEASE_BIN)

bench-scaling: browser
	cargo build --locked --release
	benchmarks/scaling.py $(RELEASE_BIN)

bench-sources: browser
	cargo build --locked --release
	benchmarks/sources.py $(RELEASE_BIN)

bench-changes:
	cargo build --locked --release
	scripts/fetch-model.sh $(RELEASE_BIN)
	HF_HUB_CACHE=target/hub benchmarks/changes.py $(RELEASE_BIN) $(wildcard tests/data/changes/*.jsonl)

bench-audit: browser
	cargo build --locked --release
	scripts/fetch-model.sh $(RELEASE_BIN)
	HF_HUB_CACHE=target/hub benchmarks/audit.py $(RELEASE_BIN) $(URL)

bench-limits:
	cargo build --locked --release
	MEASURED_BINARY=$(abspath $(RELEASE_BIN)) cargo test --locked --test e2e limits:: -- --nocapture --test-threads 1 | grep -E '^(refused in|test result)'

zoo-hundred: browser node
	cargo build --locked --release
	zoo/zoo score --bin $(RELEASE_BIN) --auto --runs 100

fuzz:
	scripts/fuzz.sh

test-install: browser
	scripts/test-install.sh

bench-judges: target/torch/bin/python
	cargo build --locked --release
	scripts/fetch-model.sh $(RELEASE_BIN)
	for judge in rules local; do for rows in $(ROWS); do \
		echo "$$judge on $$rows"; HF_HUB_CACHE=target/hub benchmarks/agreement.py $(RELEASE_BIN) $$judge $$rows || exit; \
	done; done
	HF_HUB_CACHE=target/hub target/torch/bin/python benchmarks/judge_speed.py $(RELEASE_BIN) $(ROWS)

bench-workers: browser node
	cargo build --locked --release
	benchmarks/workers.py $(RELEASE_BIN)

bench-server: browser node node_modules
	cargo build --locked --release
	benchmarks/server_load.py $(RELEASE_BIN) $(FLAGS)

bench-mcp: browser node
	cargo build --locked --release
	npm install --prefix target/playwright-mcp --no-audit --no-fund --silent @playwright/mcp@0.0.86
	benchmarks/mcp_actions.py $(RELEASE_BIN) target/playwright-mcp/node_modules/@playwright/mcp/cli.js

bench-harness: browser
	cargo build --locked --release
	benchmarks/console_flood.py $(RELEASE_BIN)

test-llama: browser
	cargo build --locked
	scripts/test-llama.sh $(DEBUG_BIN)

# `cargo test` makes the same binary, so this costs no second build.
model:
	cargo test --locked --no-run
	scripts/fetch-model.sh $(DEBUG_BIN)

python-apps: target/python-apps/installed

services: browser
	@scripts/install-postgres.sh
	@scripts/install.sh chromedriver chromium-driver

browser:
	@scripts/install-browser.sh

node:
	@scripts/install.sh node nodejs
	@scripts/install.sh npm npm
	@scripts/install.sh ps procps

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

target/linters/bin/ruff:
	python3 -m venv target/linters
	target/linters/bin/pip install --quiet --disable-pip-version-check 'ruff~=0.14' 'mypy~=1.18'

target/python-apps/installed: tests/requirements.txt
	python3 -m venv target/python-apps
	target/python-apps/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	touch $@

target/torch/bin/python:
	python3 -m venv target/torch
	target/torch/bin/pip install --quiet --disable-pip-version-check torch transformers

target/actionlint/bin/actionlint:
	scripts/install-linter.sh actionlint

target/cargo-deny/bin/cargo-deny:
	scripts/install-linter.sh cargo-deny
