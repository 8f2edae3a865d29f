// Command relayload is a load generator for a Nostr relay on this machine.
// It runs one scenario and prints one line of JSON. "relayload SCENARIO -h"
// lists its flags, and docs/performance.md its scenarios.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"
)

type config struct {
	url, run                      string
	groups                        bool
	pid                           int
	n, conns, channels, window    int
	samples, subs, stall, rate    int
	pad                           int
	timeout, drain, challengeWait time.Duration
}

// A result is the JSON line. A scenario fills it as it goes, so a run that
// fails half way still reports what it had.
type result map[string]any

var scenarios = map[string]func(*session, result) error{
	"ingest":  ingest,
	"fanout":  fanout,
	"history": history,
	"search":  search,
	"idle":    idle,
}

func parseFlags(args []string) (config, error) {
	var c config
	fs := flag.NewFlagSet("relayload", flag.ContinueOnError)
	fs.StringVar(&c.url, "url", "", "the relay, ws://127.0.0.1:PORT (required; loopback only)")
	fs.StringVar(&c.run, "run", "", "name that keys and channels derive from; repeat it with -n 0 to query an earlier run's data (default random)")
	fs.BoolVar(&c.groups, "groups", false, "create the channels (kind 9007) and have every client join (kind 9021)")
	fs.DurationVar(&c.timeout, "timeout", 2*time.Minute, "limit for the whole run, signing included (at most 15m)")
	fs.DurationVar(&c.drain, "drain", 5*time.Second, "fanout: silence after which missing deliveries count as lost")
	fs.DurationVar(&c.challengeWait, "challenge-wait", 300*time.Millisecond, "how long the first connection waits for an AUTH challenge")
	ints := []struct {
		p             *int
		name          string
		def, min, max int
		usage         string
	}{
		{&c.pid, "pid", 0, 0, 1 << 22, "the relay's process id, for its CPU time and RSS"},
		{&c.n, "n", 5000, 0, 1_000_000, "events to publish (history, search: to store first)"},
		{&c.conns, "conns", 8, 1, 20_000, "publishing connections (idle: connections to hold)"},
		{&c.channels, "channels", 1, 1, 1000, "channels to spread events over (fanout uses one)"},
		{&c.window, "window", 64, 1, 4096, "unanswered events allowed per connection"},
		{&c.samples, "samples", 200, 1, 100_000, "one-at-a-time requests behind each p50 and p99"},
		{&c.subs, "subs", 100, 1, 10_000, "fanout: subscribers"},
		{&c.stall, "stall", 0, 0, 100, "fanout: extra subscribers that stop reading"},
		{&c.rate, "rate", 100, 1, 100_000, "fanout: events per second"},
		{&c.pad, "pad", 0, 0, 60_000, "make every message at least this many bytes"},
	}
	for _, f := range ints {
		fs.IntVar(f.p, f.name, f.def, f.usage)
	}
	if err := fs.Parse(args); err != nil {
		return c, err
	}
	if fs.NArg() > 0 {
		return c, fmt.Errorf("unexpected argument %q", fs.Arg(0))
	}
	for _, f := range ints {
		if *f.p < f.min || *f.p > f.max {
			return c, fmt.Errorf("-%s must be from %d to %d", f.name, f.min, f.max)
		}
	}
	if c.timeout <= 0 || c.timeout > 15*time.Minute {
		return c, errors.New("-timeout must be above 0 and at most 15m")
	}
	if (c.n+c.samples)*c.pad > 1<<30 {
		return c, errors.New("events times -pad must be at most 1 GiB")
	}
	if c.pid != 0 && rssKiB(c.pid) == 0 {
		return c, fmt.Errorf("-pid %d: no such process", c.pid)
	}
	if c.run == "" {
		c.run = rand.Text()
	}
	return c, checkURL(c.url)
}

func run(name string, cfg config) (result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), cfg.timeout)
	defer cancel()
	s := newSession(ctx, cfg)
	defer s.close()
	r := result{"scenario": name, "groups": cfg.groups}
	err := scenarios[name](s, r)
	r["auth"] = s.challenges
	if err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("ran past -timeout: %w", err)
		}
		r["error"] = err.Error()
	}
	return r, err
}

func main() {
	if len(os.Args) < 2 || scenarios[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: relayload ingest|fanout|history|search|idle -url ws://127.0.0.1:PORT [flags; -h lists them]")
		os.Exit(2)
	}
	cfg, err := parseFlags(os.Args[2:])
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "relayload:", err)
		os.Exit(2)
	}
	r, err := run(os.Args[1], cfg)
	if errors.Join(err, json.NewEncoder(os.Stdout).Encode(r)) != nil {
		os.Exit(1)
	}
}
