package ask

import (
	"errors"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"
)

func window() fyne.Window { return fyne.CurrentApp().Driver().AllWindows()[0] }

// Open asks for a file. Unless the user cancels, done gets its path or an error.
func Open(done func(path string, err error)) {
	show(dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if file != nil {
			done(filepath.FromSlash(file.URI().Path()), errors.Join(err, file.Close()))
		} else if err != nil {
			done("", err)
		}
	}, window()))
}

// Save asks where to save a file, and leaves an empty one there.
func Save(name string, done func(path string, err error)) {
	d := dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) {
		if file != nil {
			done(filepath.FromSlash(file.URI().Path()), errors.Join(err, file.Close()))
		} else if err != nil {
			done("", err)
		}
	}, window())
	d.SetFileName(name)
	show(d)
}

func show(d *dialog.FileDialog) {
	home, _ := os.UserHomeDir() // without one, the dialog starts where it likes
	if downloads, err := storage.ListerForURI(storage.NewFileURI(filepath.Join(home, "Downloads"))); err == nil {
		d.SetLocation(downloads)
	}
	d.SetView(dialog.ListView)
	d.Show()
	d.Resize(fyne.NewSize(820, 560).Min(window().Canvas().Size()))
}
