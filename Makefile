PREFIX ?= $(HOME)/.local
LINKS := buzz-relay buzz-acp buzz-agent buzz-admin
LDFLAGS := -s -w

.PHONY: run build install test lint bench screenshots

## run: build and open the app, or serve a community if there is no display
run:
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY$$WAYLAND_DISPLAY" ]; then \
		echo "There is no display, so Buzz serves a community without its window."; \
		$(MAKE) --no-print-directory bin/buzz && exec bin/buzz relay $(ARGS); \
	else \
		$(MAKE) --no-print-directory build && exec bin/buzz-desktop $(ARGS); \
	fi

## build: bin/buzz and bin/buzz-desktop
build: bin/buzz bin/buzz-desktop

# Go knows best whether these are out of date.
.PHONY: bin/buzz bin/buzz-desktop
bin/buzz:
	go build -ldflags '$(LDFLAGS)' -o $@ ./app/cmd/buzz

bin/buzz-desktop:
	@packaging/needs build
	go build -ldflags '$(LDFLAGS)' -o $@ ./app/cmd/buzz-desktop

## install: both programs and their links, in PREFIX/bin
install: build
	mkdir -p "$(PREFIX)/bin"
	install bin/buzz bin/buzz-desktop "$(PREFIX)/bin"
	for link in $(LINKS); do ln -sf buzz "$(PREFIX)/bin/$$link"; done

## test: every test, with the race detector
test:
	@packaging/needs build test
	go test -race -count=1 -vet=off -timeout 15m ./...

## lint: go vet and golangci-lint, on the tests too
lint:
	@packaging/needs build lint
	go vet ./...
	PATH="$$PATH:$(CURDIR)/.tools/bin" golangci-lint run

## bench: each speed and memory target, with its figure
bench:
	@packaging/needs build test
	go test -p 1 -run '^$$' -bench '^BenchmarkTarget' -benchtime 1x -timeout 60m ./...

## screenshots: every screen, light and dark, in screenshots/
screenshots:
	@packaging/needs build
	go test -count=1 ./ui -run Screenshots -args -screenshots "$(CURDIR)/screenshots"
