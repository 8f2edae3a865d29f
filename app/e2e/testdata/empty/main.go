// Empty is the baseline of the window's benchmarks: Fyne with nothing to show.
package main

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
)

func main() {
	w := app.New().NewWindow("Empty")
	w.Resize(fyne.NewSize(1360, 860))
	w.ShowAndRun()
}
