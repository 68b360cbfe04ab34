DEBUG_BIN := target/debug/chatbot-tester
RELEASE_BIN := target/release/chatbot-tester
# A contenteditable on a socket, a shadow root with a stream, and sign-in with consent.
CI_WIDGETS := chatscope deep-chat plain-form
CI_SEEDS := 1-8
# Browser tests mostly wait, so more run at once than there are cores.
TEST_THREADS ?= 4

.PHONY: demo test lint zoo zoo-generated browser node

demo: browser
	cargo run --locked -- demo

test: browser node node_modules
	scripts/install.sh git git
	cargo test --locked -- --test-threads $(TEST_THREADS)
	scripts/test-other-chromium.sh
	zoo/zoo score --bin $(DEBUG_BIN) --auto $(CI_WIDGETS)
	zoo/zoo generated --bin $(DEBUG_BIN) $(CI_SEEDS)

lint: node node_modules target/ruff/bin/ruff target/actionlint/bin/actionlint
	scripts/install.sh shellcheck shellcheck
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	npx prettier --check 'src/**/*.js' 'tests/**/*.{js,mjs}' zoo/generator zoo/lib action.yml examples '**/.claude-plugin/*'
	npx eslint --max-warnings 0 .
	npx tsc -p src/widget/page
	npx tsc -p src/demo
	shellcheck .ci/run scripts/*.sh action/*.sh zoo/zoo
	scripts/lint-workflows.sh
	target/ruff/bin/ruff check --no-cache zoo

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

browser:
	@scripts/install-browser.sh

node:
	@scripts/install.sh node nodejs
	@scripts/install.sh npm npm
	@scripts/install.sh ps procps

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

target/ruff/bin/ruff:
	python3 -m venv target/ruff
	target/ruff/bin/pip install --quiet --disable-pip-version-check 'ruff~=0.14'

target/actionlint/bin/actionlint:
	scripts/install-actionlint.sh
