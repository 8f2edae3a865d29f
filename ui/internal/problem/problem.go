// Package problem is the page that takes the window when the app cannot start.
package problem

import (
	"fyne.io/fyne/v2"

	"buzz/core/fault"
	"buzz/ui/internal/say"
	"buzz/ui/internal/widgets"
)

// New returns a page that explains err above the button for its next step.
func New(err error, next *widgets.Button) fyne.CanvasObject {
	what, advice := fault.Explain(err)
	return widgets.Page(say.Sentences(what), say.Sentences(advice), widgets.Center(next))
}
