// Package look is the app's visual vocabulary: colours by role, sizes, fonts
// and icons, and the Fyne theme that serves them.
package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"buzz/assets"
)

// An Appearance chooses between the light and the dark colours. Its values
// are stored in the user's settings.
type Appearance string

// The appearances. System follows the operating system.
const (
	System Appearance = ""
	Light  Appearance = "light"
	Dark   Appearance = "dark"
)

// Theme returns the app's theme in an appearance.
func Theme(a Appearance) fyne.Theme { return appTheme{a} }

type appTheme struct{ appearance Appearance }

func (t appTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	switch t.appearance {
	case Light:
		variant = theme.VariantLight
	case Dark:
		variant = theme.VariantDark
	}
	if role, ok := stockRoles[name]; ok {
		name = role
	}
	s, ok := palette[name]
	switch {
	case !ok:
		return theme.DefaultTheme().Color(name, variant)
	case variant == theme.VariantDark:
		return rgba(s.dark)
	default:
		return rgba(s.light)
	}
}

var (
	fontRegular    = fyne.NewStaticResource("Inter-Regular.otf", assets.FontRegular)
	fontBold       = fyne.NewStaticResource("Inter-SemiBold.otf", assets.FontBold)
	fontItalic     = fyne.NewStaticResource("Inter-Italic.otf", assets.FontItalic)
	fontBoldItalic = fyne.NewStaticResource("Inter-SemiBoldItalic.otf", assets.FontBoldItalic)
	fontMono       = fyne.NewStaticResource("JetBrainsMono-Regular.ttf", assets.FontMono)
)

func (appTheme) Font(style fyne.TextStyle) fyne.Resource {
	switch {
	case style.Monospace:
		return fontMono
	case style.Symbol:
		return theme.DefaultTheme().Font(style)
	case style.Bold && style.Italic:
		return fontBoldItalic
	case style.Bold:
		return fontBold
	case style.Italic:
		return fontItalic
	default:
		return fontRegular
	}
}

func (appTheme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }

var stockSizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText:            SizeText,
	theme.SizeNameCaptionText:     SizeSmall,
	theme.SizeNameSubHeadingText:  SizeTitle,
	theme.SizeNameHeadingText:     SizeHeading,
	theme.SizeNameInlineIcon:      IconSize,
	theme.SizeNameInnerPadding:    9,
	theme.SizeNameLineSpacing:     3,
	theme.SizeNameInputRadius:     RadiusControl,
	theme.SizeNameScrollBar:       10,
	theme.SizeNameScrollBarSmall:  4,
	theme.SizeNameScrollBarRadius: 3,
}

func (appTheme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := stockSizes[name]; ok {
		return size
	}
	return theme.DefaultTheme().Size(name)
}
