// Buzz is the headless program: the command line, the relay and the agents.
// Run through a link named buzz-X, it runs "buzz X".
package main

import (
	"os"

	"buzz/app/internal/cli"
	_ "buzz/app/internal/warm"
)

func main() { os.Exit(cli.Main(os.Args)) }
