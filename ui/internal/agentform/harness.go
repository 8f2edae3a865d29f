package agentform

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/fault"
	"buzz/ui/internal/widgets"
)

// A Harness is what an agent runs on: Command if that is set, and otherwise
// the built-in agent with the other fields.
type Harness struct {
	Command                string
	Anthropic              bool // else a service that is compatible with OpenAI's
	APIKey, BaseURL, Model string
}

// The positions of the choices.
const (
	builtIn, command  = 0, 1
	openAI, anthropic = 0, 1
)

type harnessFields struct {
	content                         fyne.CanvasObject
	kind                            *widgets.Choices
	provider                        *widgets.Select
	apiKey, baseURL, model, command *widgets.Field
	builtInPane, commandPane        *fyne.Container
}

func newHarnessFields(h Harness, onChanged, onSubmitted func()) *harnessFields {
	kind, provider := builtIn, openAI
	if h.Command != "" {
		kind = command
	}
	if h.Anthropic {
		provider = anthropic
	}
	f := &harnessFields{
		kind: widgets.NewChoices(kind,
			widgets.Choice{Title: lang.L("Built-in agent"), Detail: lang.L("Any provider or a local model")},
			widgets.Choice{Title: lang.L("Another program"), Detail: lang.L("An agent that you installed")},
		),
		provider: widgets.NewSelect([]string{lang.L("OpenAI or compatible"), "Anthropic"}, provider),
		apiKey:   widgets.NewSecretField(lang.L("A local model needs none")),
		baseURL:  widgets.NewField(lang.L("Leave empty for the provider's own service")),
		model:    widgets.NewField(lang.L("The model's name")),
		command:  widgets.NewField(lang.L("For example, goose acp")),
	}
	for field, text := range map[*widgets.Field]string{f.apiKey: h.APIKey, f.baseURL: h.BaseURL, f.model: h.Model, f.command: h.Command} {
		field.SetText(text)
		field.OnChanged = func(string) { onChanged() }
		field.OnSubmitted = func(string) { onSubmitted() }
	}
	f.provider.OnChanged = func(int) { onChanged() }
	f.kind.OnChanged = func(int) {
		f.showPane()
		onChanged()
	}
	f.builtInPane = widgets.Column(15,
		widgets.Panes(8,
			widgets.Grow(widgets.Labelled(lang.L("Provider"), f.provider)),
			widgets.Grow(widgets.Labelled(lang.L("Model"), f.model)),
		),
		widgets.Labelled(lang.L("API key"), f.apiKey),
		widgets.Labelled(lang.L("Base URL"), f.baseURL),
	)
	f.commandPane = widgets.Column(8,
		widgets.Labelled(lang.L("Command"), f.command),
		widgets.NewParagraph(lang.L("Its makers call this the ACP command. It runs on this computer as you, with its own sign-in and model."), widgets.Caption),
	)
	f.content = widgets.Column(15, widgets.Labelled(lang.L("Runs on"), f.kind.Container), f.builtInPane, f.commandPane)
	f.showPane()
	return f
}

func (f *harnessFields) showPane() {
	f.builtInPane.Hidden, f.commandPane.Hidden = f.kind.Index() != builtIn, f.kind.Index() != command
}

func (f *harnessFields) value() Harness {
	if f.kind.Index() == command {
		return Harness{Command: f.command.Value()}
	}
	return Harness{Anthropic: f.provider.Index() == anthropic, APIKey: f.apiKey.Value(), BaseURL: f.baseURL.Value(), Model: f.model.Value()}
}

// missing returns the first field that must be filled and is not, with why.
func (f *harnessFields) missing() (*widgets.Field, error) {
	switch h := f.value(); {
	case f.kind.Index() == command && h.Command == "":
		return f.command, fault.New(fault.ErrInvalid, lang.L("Type the command that starts the program."), "")
	case f.kind.Index() == builtIn && h.Model == "":
		return f.model, fault.New(fault.ErrInvalid, lang.L("Type the name of a model."), "")
	}
	return nil, nil
}
